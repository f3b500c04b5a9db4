def seeds():
    lines = ["", "help mem ", "report -ns comm,s", "stat --event={cs,pa", "tables --all pack ",
             "record -z -- ls ", "stat --= - -G a/", "mem -- numa --top", "script -F -", "-- -x "]
    return [line.replace(" ", "\n") for line in lines]
