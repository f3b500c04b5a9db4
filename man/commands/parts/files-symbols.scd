_/usr/lib/debug_, _~/.debug_
	Separate debug files, and perf's cache of binaries. A file is used only if
	its build id is the recorded one.

_/proc/kallsyms_
	The names of the kernel's functions.

_/tmp/perf-PID.map_
	The names of generated code, which a runtime writes when asked.
