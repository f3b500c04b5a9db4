import struct

TASK = {
    "/proc/stat": "cpu  9 0 3 70 1 0 0 2\ncpu0 4 0 1 35 1 0 0 1\ncpu1 5 0 2 35 0 0 0 1\nctxt 88\n",
    "/stat": "7 (a) b) S 1 7 7 0 -1 64" + " 3" * 43 + "\n",
    "/schedstat": "1000 200 3\n",
    "/sched": "se.nr_migrations    :    4\n",
    "/syscall": "202 0x10 0x80 0x2 0x0 0x0 0x0 0x7ff0 0x401000\n",
    "/status": "Tgid:\t7\nTracerPid:\t9\nNSpid:\t7\t1\nUid:\t1\t1\t1\t1\nSeccomp:\t2\n"
               "CapEff:\t0000004000000000\n",
    "/fdinfo/3": "pos:\t0\ntfd:        5 events:       19 data: 5\ntfd:        6 events: 1\n",
}
CGROUP_2 = {
    "/mountinfo": "30 24 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n",
    "/cgroup": "0::/a/b\n",
    "/cpu.max": "50000 100000\n",
    "/cpu.stat": "nr_throttled 3\nthrottled_usec 900\n",
}
CGROUP_1 = {
    "/mountinfo": "31 24 0:27 /a /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu,perf_event\n",
    "/cgroup": "4:cpu,cpuacct:/a/b\n",
    "/cpu.cfs_quota_us": "50000\n",
    "/cpu.cfs_period_us": "100000\n",
    "/cpu.stat": "throttled_time 900000\n",
}
MACHINE = {
    "/online": "0-1\n",
    "/cpulist": "0,1\n",
    "/meminfo": "Node 0 MemTotal:  1024 kB\nNode 0 MemFree:  512 kB\n",
    "/cpuinfo": "model name\t: Toy\nCPU implementer\t: 0x41\nCPU part\t: 0xd0c\n",
    "_id": "1\n",
    "/thread_siblings_list": "0-1\n",
    "/perf_event_paranoid": "3\n",
    "/ptrace_scope": "1\n",
    "/uid_map": "0 0 4294967295\n",
    "/sys_vendor": "QEMU\n",
    "/proc/schedstat": "version 15\ncpu0 0 0 0 0 0 0 100 200 3\n",
    "/pressure/cpu": "some avg10=0.00 avg60=0.00 avg300=0.00 total=12\n",
    "/vmstat": "pgfault 5\n",
}
PMU = {
    "/type": "4\n",
    "/cpus": "0-1\n",
    "/format/event": "config:0-7,32-35\n",
    "/format/umask": "config1:8-15\n",
    "/events/loads": "event=0xcd,umask=0x1\n",
    "/events/loads.scale": "6.1e-5\n",
    "/events/loads.unit": "MiB\n",
    "/caps/max_precise": "3\n",
}
KERNEL = {
    "/kernel/notes": struct.pack("<III", 4, 4, 3).decode() + "GNU\0abcd",
    "/kallsyms": "ffffffff81000000 T _stext\nffffffffc0000000 t step\t[toy]\n",
    "/modules": "toy 4096 0 - Live 0xffffffffc0000000\n",
}


def seeds():
    for files in (TASK, CGROUP_2, CGROUP_1, {**MACHINE, **TASK}, PMU, KERNEL):
        yield "\f".join(f"{end}\n{text}" for end, text in files.items())
