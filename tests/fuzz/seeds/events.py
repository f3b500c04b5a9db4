def seeds():
    yield from ["cycles:u,{instructions,cs:k}:WD", "r1a8:ppp", "L1-dcache-load-misses:u:p",
                "cpu/event=0xc0,umask=1,name=x/u", "msr/tsc/", "software/config=2,period=9/",
                "cpu-clock/freq=99/", "mem:0x1000/8:rw:u", "sched:sched_*", "l2-misses", "{,}", ":"]
