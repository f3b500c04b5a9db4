"""Reading a JSON result."""

VERDICTS = {"cpu-bound", "io-bound", "lock-bound", "sleeping", "cpu-starved"}


def verdict(result):
    """The one verdict, which comes first."""
    kinds = [finding["kind"] for finding in result["findings"]]
    assert [kind for kind in kinds if kind in VERDICTS] == kinds[:1]
    return kinds[0]


def findings(result, kind):
    return [finding for finding in result["findings"] if finding["kind"] == kind]


def by(table, key):
    return {row[key]: row for row in table}


def notes(result):
    """All the text of the notes, a line for each."""
    return "\n".join(" ".join(filter(None, note.values())) for note in result["notes"])
