LINES = """\
diagnose -g --duration 0.5 --format json -o x -p 1,4-7
stat -e cycles -I 100 -r 3 -C 0-1 -x , --per-core -M ipc --function main
topdown -l 2 --nodes +a --core S0-C1 -I 2s --cpu-id 0x410fd4f0
record -F max -c 1000 -m 64M --call-graph dwarf,8192 -z --off-cpu -j any
report --sort comm,dso -g graph,0.5,caller --rows all --percent-limit 1.5 --time 10%-20%
script -F +pid,-period --max-stack 4
diff --fail-above 2% a b
mem sharing --line-size 128
mem misses --sort symbol
serve --listen [::1]:0 --history 60 --per-cgroup=a* --max-cgroups 3
"""


def seeds():
    for line in LINES.splitlines():
        yield line.replace(" ", "\n")
