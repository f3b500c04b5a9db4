def seeds():
    return ["comm,dso,sym", "overhead, srcline", "map<int, int>::find,operator<,main",
            "1.5,2.25 3,", ",18446744072.999999999", "10%/2,30%-40%", "100%"]
