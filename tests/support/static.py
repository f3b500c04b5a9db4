"""The static executable."""

from support import process


def assert_static(path, machine):
    """It is for `machine`, as readelf names that, and asks for no other file."""
    listing = process.run("readelf", "-W", "--file-header", "--program-headers", "--dynamic",
                          path).stdout
    assert machine in listing
    assert "GNU_RELRO" in listing and "Position-Independent Executable" in listing
    assert "INTERP" not in listing and "(NEEDED)" not in listing
    # The ways by which glibc would come to load the machine's shared objects.
    names = set(process.run("readelf", "-W", "--syms", path).stdout.split())
    assert "malloc" in names
    assert not names & {"getaddrinfo", "gethostbyname", "getpwnam_r", "getpwuid_r", "getgrgid_r",
                        "iconv_open", "__nss_lookup"}
