/* Interpreters and virtual machines, which name a program's functions only when asked to. */
#pragma once

struct runtime {
	const char *language;
	const char *remedy; /* the switch that makes it write /tmp/perf-PID.map */
	const char *files[3];
	enum {
		RUNTIME_COMPILES,  /* its time is spent in generated code */
		RUNTIME_INTERPRETS /* its time is spent in the runtime's own file */
	} kind;
	const char *environment; /* the switch as a shell's assignment, if that is all it takes */
};

/* The runtime whose program or library @path is, or NULL. */
const struct runtime *runtime_of(const char *path);
