/*
 * The PMUs that the kernel describes in sysfs. Nothing is read before it is asked for: a server
 * has a hundred of them, and most runs need one or none.
 */
#pragma once

#include <linux/perf_event.h>
#include <tacho.h>

#include "base/arena.h"
#include "base/text.h"

struct names VEC_OF(const char *);

/* For sorting and searching them. */
int names_compare(const void *a, const void *b);

struct pmu {
	const char *name;
	uint32_t type;
	bool core;	 /* it counts what the CPU cores execute */
	bool shared;	 /* it serves several CPUs, so it cannot follow a task */
	struct ids cpus; /* where its events may be opened; empty for anywhere */
};

struct pmu_list VEC_OF(const struct pmu *);

/* What has been read so far. It owns every PMU and string given out. All zeroes is empty. */
struct pmus {
	struct VEC_OF(struct pmu *) loaded;
	struct names names;
	struct pmu_list cores;
	bool cores_known;
	struct arena arena;
};

void pmus_free(struct pmus *pmus);

/* The names of all PMUs, sorted. NULL when out of memory. */
const struct names *pmus_names(struct pmus *pmus);

/* The core PMUs: none in most virtual machines, several on hybrid CPUs. NULL when out of memory. */
const struct pmu_list *pmus_cores(struct pmus *pmus);

bool pmu_exists(const char *name);

/* NULL if there is no such PMU. */
const struct pmu *pmus_find(struct pmus *pmus, const char *name);

/*
 * Adds the PMUs that @name stands for: itself; the numbered units of a family, "uncore_imc" or
 * "imc"; or those that match it as a shell pattern. 0 or -ENOMEM.
 */
int pmus_match(struct pmus *pmus, const char *name, struct pmu_list *matches);

/* The length of @name without the number of its unit: that of "uncore_imc" in "uncore_imc_0". */
size_t pmu_family_length(const char *name);

/* An event that a PMU names. */
struct pmu_event {
	char terms[256]; /* "event=0x3c,umask=0x01" */
	char unit[32];	 /* empty for a plain count */
	double scale;
};

/* Letter case does not matter. 0 or a negative errno. */
int pmu_find_event(const char *pmu, const char *name, struct pmu_event *event);

/* These add sorted names, which live in @arena, to @names. 0 or -ENOMEM. */
int pmu_list_events(const char *pmu, struct arena *arena, struct names *names);
int pmu_list_terms(const char *pmu, struct arena *arena, struct names *names);

/* The word of @attr called @name: "config", "config1" or "config2". Otherwise NULL. */
__u64 *pmu_config_word(struct perf_event_attr *attr, const char *name);

/* Puts @value in the bits that the PMU's format gives @term. -ENOENT if it has no such term. */
int pmu_set_term(const struct pmu *pmu, const char *term, uint64_t value,
		 struct perf_event_attr *attr, struct tacho_error *err);

/* A number in the PMU's "caps", such as "max_precise"; or a negative errno. */
int64_t pmu_capability(const struct pmu *pmu, const char *name);
