/*
 * One CPU's named events and metrics, from Intel's tables, Linux's, and the built-in models.
 *
 * A file is read when something in it is first asked for, so any call may find a broken table.
 * Everything given out lives until tables_close(). One thread at a time may use a handle.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <tacho.h>

#include "base/cleanup.h"
#include "base/vec.h"

enum tables_smt {
	TABLES_SMT_AUTO, /* this machine's; off for another machine */
	TABLES_SMT_ON,
	TABLES_SMT_OFF,
};

struct table_texts VEC_OF(const char *);

/* All zeroes is this machine, with the tables in the user's cache. */
struct tables_options {
	const char *cpu_id; /* another machine's: nothing is then read from this one */
	enum tables_smt smt;
	struct table_texts constants; /* "NAME=VALUE" */
	const char *directory;	      /* a tree in either upstream layout, in place of the cache */
	bool built_in_only;	      /* no vendor's table is read */
	bool threads_apart;   /* tasks or single CPUs are counted, not both threads of each core */
	bool no_any_thread;   /* the user or the PMU cannot count a core's other thread */
	bool no_perf_metrics; /* an Intel core's slots counter is hidden, as in most VMs */
	size_t cpus_counted;  /* how many CPUs each count sums; 0 for all, or 1 if threads_apart */
};

struct tables;

/* A kind of core. A hybrid CPU has several, each with its own events and top-down tree. */
struct core_type {
	const char *pmu;  /* "cpu", "cpu_core", "cpu_atom"; NULL on arm64, where names vary */
	const char *role; /* its name in a hybrid CPU's tables, even if it is the only one left */
	const char *name; /* "Skylake"; NULL if no built-in model knows it */
	unsigned int counters; /* general ones for each thread, with SMT as it is; 0: unknown */
	unsigned int fixed_counters; /* on arm64, 1: the cycle counter */
	const char *method_note;     /* a caveat on its top-down method, for the user; or NULL */
	/* What the kernel knows of each event code, and the tables do not. */
	bool low_codes[UINT8_MAX + 1];	   /* it fits only the first four counters */
	bool halving_codes[UINT8_MAX + 1]; /* see halves_counters */
};

struct core_types VEC_OF(struct core_type *);

/* A register outside the counter, which an event needs set to its config1. */
enum extra_register {
	EXTRA_NONE,
	EXTRA_OFFCORE, /* a core has two */
	EXTRA_LOAD_LATENCY,
	EXTRA_FRONTEND,
};

enum event_role {
	ROLE_PLAIN,
	ROLE_SLOTS,	  /* it leads the group that holds the next kind */
	ROLE_SLOTS_SHARE, /* a field of Intel's PERF_METRICS, which takes no counter */
	ROLE_TSC,	  /* msr/tsc/: formulas want its count divided by its running seconds */
};

#define NO_FIXED_COUNTER (-1)

/* Something to count. Spellings with one meaning give one pointer. */
struct table_event {
	size_t index;	  /* 0, 1, 2... in order of first use */
	const char *name; /* for people: its first spelling */
	const char *spec; /* for event_list_parse() and for perf: "cpu/event=0x9c,umask=0x1/k" */
	const char *
		pmu; /* the PMU's name, family or pattern; NULL for an Arm core or a generic name */
	const char *terms;
	enum event_role role;
	const struct core_type *core; /* NULL if no core counts it; the rest is then unset */
	uint64_t config;
	uint64_t config1;
	bool user_only;
	bool kernel_only;
	uint64_t counters; /* a bit for each general counter that can hold it */
	int fixed_counter; /* one that can hold it too, or NO_FIXED_COUNTER */
	enum extra_register extra;
	bool alone;	      /* no other general counter may run beside it */
	bool halves_counters; /* with SMT on: while it runs, a thread gets half its counters */
	bool any_thread;      /* it counts both threads of the core, which needs privilege */
	bool precise;	      /* the table says that PEBS can sample it */
};

struct table_events VEC_OF(const struct table_event *);

/* Reads no table yet. A CPU that nothing knows is no failure: it has no events or metrics. */
int tables_open(const struct tables_options *options, struct tables **opened,
		struct tacho_error *err);
void tables_close(struct tables *tables);
DEFINE_RELEASE(struct tables, tables_close)
#define auto_tables auto_release(tables_close)

const char *tables_cpu_id(const struct tables *tables);
bool tables_smt(const struct tables *tables);

/* At least one; the fastest first. */
const struct core_types *tables_core_types(const struct tables *tables);

/*
 * The event that @spelling means, as perf or Intel write it: "slots", "TOPDOWN.SLOTS", "X.Y:c1",
 * "cpu/X.Y,cmask=1/u", "r19c", "msr/tsc/". A name without a PMU is taken for @core, which is NULL
 * for the first. -ENOENT if there is none.
 */
int tables_find_event(struct tables *tables, const char *spelling, const struct core_type *core,
		      const struct table_event **event, struct tacho_error *err);

struct event_visitor;

/* Visits every named event, once for each type of core that has it. This reads every file. */
int tables_list_events(struct tables *tables, const struct event_visitor *visitor,
		       struct tacho_error *err);
