# DESCRIPTION

Says which data a program waits for, and names it down to the field.

*mem stat* counts, and needs hardware counters. The others sample data accesses:
with Arm's SPE, Intel's PEBS or AMD's IBS where the machine has them, and
otherwise by decoding the instruction at each sample of CPU time. That works in a
virtual machine and without privileges, and gives addresses but no cache levels.

# COMMANDS

@commands

# EXIT STATUS

@exit-run

# SEE ALSO

*tacho*(1), *tacho-diagnose*(1), *tacho-topdown*(1)
