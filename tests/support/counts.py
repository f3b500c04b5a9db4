"""Looking things up in a result of `tacho stat`."""


def rows(result, table="counters", **keys):
    return [row for row in result[table] if all(row.get(key) == keys[key] for key in keys)]


def counter(result, event, **keys):
    (row,) = rows(result, event=event, **keys)
    return row


def value(result, event, **keys):
    return counter(result, event, **keys)["value"]


def metric(result, name, **keys):
    (row,) = rows(result, "metrics", name=name, **keys)
    return row["value"]
