# DESCRIPTION

tacho tells why a program is slow on this CPU, and which line to change. Start
with *tacho diagnose*, which classifies the bottleneck, finds it in the code and
says what to try. Each other command is one step of that, in depth.

It uses the best source that the machine allows: precise sampling, hardware
counters, the kernel's software events, or else procfs and *ptrace*(2). So it has
answers in a virtual machine, and without root.

tacho never shows a number that it did not measure. What is missing comes with
its cause and its remedy, and a scaled or estimated figure says so. It changes no
system setting: it prints the command that does.

## Targets

A command that measures takes a program to run, after *--*; running processes or
threads, with *-p* or *-t*; or CPUs, with *-a*, *-C* or *-G*. It goes on until
the target ends, *--duration* is over, or Ctrl-C, and then reports.

## Output

A report goes to standard output, or to standard error if tacho runs a program.
*-o* sends it to a file. *--format* chooses text, JSON, CSV or one page of HTML.
*-i* shows a result that was stored as JSON again, in any format.

# COMMANDS

@commands

# OPTIONS

*-h*, *--help*
	List the commands. After a command, list its options.

*--version*
	Print the version.

# EXIT STATUS

@exit-run

The status is 1 if *tacho diff --fail-above* found a regression, or
*tacho doctor --self-test* a wrong count.

# ENVIRONMENT

@env-colour
@env-symbols
@env-tables
@env-cache

# FILES

@files-recording
@files-cache

_/proc/sys/kernel/perf_event_paranoid_
	What a user without privileges may measure. *tacho-doctor*(1) explains it.

# EXAMPLES

Find the bottleneck, fix it, and see what that gained:

```
tacho diagnose --save before.json -- ./program
tacho diagnose --baseline before.json -- ./program
```

# SEE ALSO

*libtacho*(3), *perf*(1), *perf_event_open*(2)
