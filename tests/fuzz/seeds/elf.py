import tempfile
from pathlib import Path

from support import process
from support.paths import PROGRAMS


def seeds():
    with tempfile.TemporaryDirectory() as directory:
        process.run("sh", "-ec", f"""
            gcc -O2 -g -shared -fPIC -nostartfiles -Wl,-z,noseparate-code,-z,norelro -o whole \
                {PROGRAMS}/symbols/plain.c
            objcopy --compress-debug-sections whole compressed
            objcopy --only-keep-debug whole mini; strip -S mini; xz mini
            objcopy -S --add-section .gnu_debugdata=mini.xz whole stripped""", cwd=directory)
        for name in ("whole", "compressed", "stripped"):
            yield Path(directory, name).read_bytes()
