"""Reading the result that an HTML report holds."""

import base64
import gzip
import json
import re


def embedded(page):
    text, = re.findall(r'(?s)<script type="application/json" id="result">(.*?)</script>', page)
    return json.loads(text if text.startswith("{") else gzip.decompress(base64.b64decode(text)))
