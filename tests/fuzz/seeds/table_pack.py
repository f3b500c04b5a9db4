import gzip
import io
import tarfile
import zipfile

NAMES = ["perfmon/mapfile.csv", "perfmon/SKX/events/core.json", "linux/arch/arm64/a/b/c.json"]


def tar(names, kind=tarfile.REGTYPE):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name in names:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = kind, "../tables"
            entry.size = 2 * entry.isreg()
            archive.addfile(entry, io.BytesIO(b"[]"))
    return packed.getvalue()[:1024 * len(names)]


def seeds():
    yield tar(NAMES)
    yield gzip.compress(tar(NAMES), mtime=0)
    yield tar(["../tables/mapfile.csv"])
    yield tar(NAMES[:1], tarfile.SYMTYPE)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in NAMES:
            archive.writestr(zipfile.ZipInfo(name), "[]")
    yield packed.getvalue()
