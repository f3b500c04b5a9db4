def seeds():
    yield (" Performance counter stats for 'x' (3 runs):\n"
           " 1 234,56 msec task-clock # 0,5 CPUs utilized ( +- 1,00% ) (50,00%)\n"
           " S0-D0-C1 2 1.234.567 cpu_core/cycles:u/ /cg [12.00%]\n"
           " a b-12 <not counted> instructions\n 2,4 +- 0,1 seconds time elapsed ( +- 4% )\n"
           " 1.0 seconds user\n")
    yield ("# started on\n1.000000001,CPU1,5,50,msec,cpu-clock,/,1,00%,5,100,00,1,000,CPUs utilized"
           "\n1.000000001,N0,2,7,,cpu/a=1,b=2/,5,50.00,,\n")
    yield '5;cycles\n"1.9E+09";"";"instructions"\n\x1b[31m7\x1b[m;branches'
    yield ('{"interval" : 1,5, "core" : "S0-D0-C0", "aggregate-number" : 2, "thread" : "a-1", '
           '"counter-value" : "7.0", "unit" : "", "event" : "cycles", "pcnt-running" : 50.0}')
