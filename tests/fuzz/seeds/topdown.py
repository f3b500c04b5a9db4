EVENTS = ["cpu_core/slots/", "cpu_core/topdown-retiring/", "cpu_core/topdown-bad-spec/",
          "cpu_core/topdown-fe-bound/", "cpu_core/topdown-be-bound/", "cpu_core/topdown-mem-bound/",
          "cpu_core/event=0xad,umask=0x10/", "cpu_atom/cycles/", "cpu_atom/topdown-retiring/"]


def seeds():
    for first in "", "+Memory*/3,-Retiring", "!Backend_Bound.Core_Bound^", "S0-C0-T0,s0", "^/":
        for label in "", "1.000000001,", "S0-D0-C0,2,":
            yield first + "\n" + "".join(f"{label}{1000 >> i},,{event},500,50.00,,\n"
                                         for i, event in enumerate(EVENTS))
