/* What the parts of the simulated kernel share. */
#pragma once

#include <limits.h>

#include "base/map.h"
#include "base/text.h"
#include "description.h"
#include "host/kernel.h"

/* Counters are numbered as in the drivers: Arm's cycle counter is 31, Intel's fixed ones follow. */
#define FIRST_FIXED_COUNTER 31
#define INTEL_FIRST_FIXED_COUNTER 32
#define INTEL_FIRST_METRIC_COUNTER 48
#define INTEL_ANY_THREAD (UINT64_C(1) << 21)
#define ARM_WANTS_64_BITS 0x1
#define ARM_WANTS_USER_READS 0x2

struct sim_pmu {
	char name[64];
	uint32_t type;
	struct json_object *facts;
	struct ids cpus;
	bool some_cores;   /* it is one of a hybrid CPU's */
	uint64_t counters; /* the general ones, with SMT as it is */
};

/* A figure of the real event, and what it has become on the simulated machine so far. */
struct sim_total {
	uint64_t real;
	double simulated;
};

struct sim_event {
	struct perf_event_attr attr; /* as it was asked for */
	pid_t pid;
	int cpu;
	unsigned long flags;
	int fd;
	struct sim_event *leader;  /* itself, if it leads */
	const struct sim_pmu *pmu; /* NULL if the real kernel serves it */
	uint64_t code;		   /* what the driver would program */
	uint64_t counters;	   /* those it may use; none if it needs none */
	int extra_register;	   /* 1 + its index among the PMU's; 0 if it needs none */
	bool halves_counters;
	double rate; /* per nanosecond, outside the scripted functions */
	bool enabled;
	double share; /* of a leader: how much of the time its group is on the counters */
	struct sim_total count, running;

	uint64_t id;
	uint64_t tick_ns;      /* the real clock's period, unless it samples at a frequency */
	double samples_due;    /* the part of a period that has passed */
	size_t accesses_made;  /* the scripted ones are taken in turn */
	struct map sampled;    /* by thread: the struct sim_total that samples read */
	struct sim_ring *ring; /* where its records go */
};

struct bytes VEC_OF(uint8_t);

/* The pages that tacho has mapped, which stand in for the real event's. */
struct sim_ring {
	struct sim_event *owner; /* NULL once it is closed */
	struct perf_event_mmap_page *page, *real;
	size_t data_size;
	struct bytes waiting; /* records for which there is no room yet */
	uint8_t *aux;
	uint32_t real_lock;	/* as of the last time that @page was brought up to date */
	uint64_t counter_bit;	/* the counter that @page names */
	uint64_t counter_start; /* the event's count when that counter was set */
	uint64_t reads;
};

/* What the simulator needs to know of a real sample. */
struct sim_sample {
	uint64_t ip, task, time, cpu;
	struct json_object *function; /* the scripted one that it fell in, or NULL */
	struct json_object *access;   /* the scripted one that it reports, or NULL */
};

struct sim_events VEC_OF(struct sim_event *);

struct sim_machine {
	struct json_object *facts;
	struct ids cpus;
	struct ids host_cpus; /* the same, unless the description gives a number of CPUs */
	struct VEC_OF(struct sim_pmu) pmus;
	struct sim_events events; /* in the order opened */
	struct VEC_OF(struct sim_ring *) rings;
	char root[PATH_MAX]; /* holds "sys" and "proc" */
};

/* tree.c */
void tree_create(struct sim_machine *machine);
void tree_remove(const struct sim_machine *machine);

/* cpuid.c */
bool cpuid_read(const struct sim_machine *machine, uint32_t leaf, uint32_t registers[4]);

/* admission.c: the checks that the kernel makes of any event, before and after its driver's. */
int admit_request(const struct sim_machine *machine, struct perf_event_attr *attr,
		  unsigned long flags);
int admit_place(const struct sim_machine *machine, const struct sim_event *event);

/* Whether perf_event_paranoid is above @level, and binds this user. */
bool paranoid_above(const struct sim_machine *machine, int level);

/* driver.c: finds the event's PMU and fills in its code, counters and rate; or refuses it. */
int driver_accept(const struct sim_machine *machine, struct sim_event *event);

/* The code of a generic hardware event, or 0. */
uint64_t driver_generic_code(const struct sim_pmu *pmu, uint64_t config);

/* script.c: what the workload does on this machine. */

/* How often @event happens per nanosecond in @function, which may be NULL. */
double script_rate(const struct sim_event *event, struct json_object *function);
double script_highest_rate(const struct sim_machine *machine, const struct sim_event *event);

/* How often it happens between two readings of its real clock. */
double script_count(const struct sim_event *event, uint64_t from_ns, uint64_t to_ns);

struct json_object *script_function_at(const struct sim_machine *machine, uint64_t ip);

/* The next of @function's accesses that @event can see, or NULL. */
struct json_object *script_next_access(struct sim_event *event, struct json_object *function);

/* schedule.c */

/* The first rule of the PMU's list @rules that matches @code, or NULL. */
struct json_object *schedule_rule(const struct sim_pmu *pmu, const char *rules, uint64_t code);

/* The counters that an event of @code may use. */
uint64_t schedule_constraint(const struct sim_pmu *pmu, uint64_t code, bool precise);

/* Whether the group would still fit an otherwise idle PMU with @event added. */
bool schedule_group_fits(const struct sim_machine *machine, const struct sim_event *event);

/* Shares out the counters again, now that @started competes for them. */
void schedule_start(const struct sim_machine *machine, const struct sim_event *started);

/* backing.c: the real event behind a simulated one. */
int backing_open(const struct sim_machine *machine, struct sim_event *event);

/* Turns what the real kernel read for @event into the simulated machine's figures. */
void backing_convert(const struct sim_machine *machine, struct sim_event *event, uint64_t *words);

/* The same for the counts in a sample, which grew in the sample's function. */
void backing_convert_sample(const struct sim_machine *machine, struct sim_event *event,
			    const struct sim_sample *sample, uint64_t *words);

uint64_t backing_count(const struct sim_machine *machine, struct sim_event *event);

/* ring.c */
int ring_attach(struct sim_machine *machine, struct sim_event *event, size_t size, off_t offset,
		void **pages);

/* False if @pages are not the simulator's. */
bool ring_detach(struct sim_machine *machine, void *pages, size_t size);

/* Brings every page and ring up to date. */
void rings_refresh(struct sim_machine *machine);

void bytes_add(struct bytes *out, const void *bytes, size_t size);

static inline void bytes_add_word(struct bytes *out, uint64_t word)
{
	bytes_add(out, &word, sizeof(word));
}

/* sample.c: adds to @out the records, if any, that a real sample of @event becomes. */
void sample_convert(const struct sim_machine *machine, struct sim_event *event,
		    const struct perf_event_header *real, struct bytes *out);

/* spe.c: writes @sample to the AUX buffer, and adds the record that announces it to @out. */
void spe_write(const struct sim_machine *machine, const struct sim_event *event,
	       const struct sim_sample *sample, struct bytes *out);
/* One that is open, or NULL. While there is one, every page describes the system counter. */
const struct sim_event *spe_event(const struct sim_machine *machine);
void spe_describe_clock(const struct sim_event *event, struct perf_event_mmap_page *page);
/* The system counter at @time, which is of the event's clock. */
uint64_t spe_ticks(uint64_t time);

/* page.c: the control page, and reading a counter from user space. */
void page_refresh(const struct sim_machine *machine, struct sim_ring *ring);
uint64_t page_read_counter(const struct sim_machine *machine, uint32_t counter);

/* log.c: adds a line to the file that TACHO_SIM_LOG names, if it names one. */
void log_open(const struct sim_event *event, int group_fd, int status);

/* host/kernel.c, compiled under other names. */
int real_perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
		   unsigned long flags);
ssize_t real_read(int fd, void *buffer, size_t size);
int real_ioctl(int fd, unsigned long request, unsigned long argument);
void real_close(int fd);
int real_mmap(int fd, size_t size, int protection, off_t offset, void **pages);
void real_munmap(void *pages, size_t size);
uint64_t real_read_ticks(void);
int real_poll(struct pollfd *fds, size_t count, uint64_t timeout_ns);

static inline bool has_driver(const struct sim_pmu *pmu, const char *driver)
{
	return pmu && text_equal(description_text(pmu->facts, "driver"), driver);
}

static inline uint64_t counter_highest(uint64_t counters)
{
	return UINT64_C(1) << (63 - __builtin_clzll(counters));
}

static inline bool is_sampling(const struct sim_event *event)
{
	return event->attr.sample_period != 0;
}
