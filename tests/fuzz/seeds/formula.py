def seeds():
    yield "100 * ( a / ( b if #smt else ( c ) ) ) - min(1e3, .5) % max(0x10, -a)"
    yield r"d_ratio(cpu@A.B\,cmask\=1@k, topdown\-retiring) if has_event(x) ^ 1 else missing"
    yield "metric_TMA_..A(%) >0.15 && b > = 2 | estimate(c[0]) <= source_count(d) / 0"
    yield "(" * 200 + "1" + ")" * 200
    yield "a" * 300 + "\\"
