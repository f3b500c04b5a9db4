/* What a stream of records needs beside them: its events, and where it was taken. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/intern.h"
#include "base/map.h"
#include "base/vec.h"

#define RECORDED_ID_SIZE 20

/* The name of the kernel's own image in maps and build ids. */
#define RECORDED_KERNEL "[kernel.kallsyms]"

/* The event whose periods are the nanoseconds that a thread waited. */
#define RECORDED_OFF_CPU "offcpu-time"

/* Borrowed bytes, not aligned. */
struct span {
	const void *bytes;
	size_t size;
};

struct recorded_event {
	struct perf_event_attr attr;
	const char *name;
	struct VEC_OF(uint64_t) ids; /* one for each descriptor that was opened */
};

/* A file's build id. */
struct recorded_id {
	uint8_t size; /* 0 if it is unknown */
	uint8_t bytes[RECORDED_ID_SIZE];
};

struct recorded_file {
	const char *path;
	struct recorded_id id;
	bool kernel;
};

/* All zeroes is an empty one. A text that is unknown is NULL. */
struct recording {
	struct VEC_OF(struct recorded_event) events;
	struct map event_by_id;
	size_t type_names; /* how many events have been named in the oldest way */
	struct VEC_OF(struct recorded_file) files;
	struct intern paths; /* numbered as the files are */
	const char *host;
	const char *kernel_release;
	const char *architecture;
	const char *cpu_name;
	const char *cpu_id; /* as perf spells it: "GenuineIntel,6,85,4" */
	uint32_t cpus_possible;
	uint32_t cpus_online;
	uint32_t compression; /* the zstd level at which a writer stores the records, or 0 */
	uint64_t first_sample_ns, last_sample_ns; /* a writer sets them; 0 without samples */
	struct VEC_OF(const char *) command_line;
	const char *result_json; /* what tacho knew of the run; perf ignores it */
	struct map raw_features; /* by bit, the number of their bytes among the texts */
	struct intern texts;	 /* owns the texts */
};

/* Each gives 0 or -ENOMEM. */
int recording_add_event(struct recording *recording, const struct perf_event_attr *attr,
			const char *name);
int recording_add_id(struct recording *recording, uint32_t event, uint64_t id);

/* The first file of each path is kept. */
int recording_add_file(struct recording *recording, const struct recorded_file *file);
const struct recorded_file *recording_find_file(const struct recording *recording,
						const char *path);

/* A part of the file's description, undecoded; empty if it is missing. Setting copies it. */
struct span recording_feature(const struct recording *recording, unsigned int bit);
int recording_set_feature(struct recording *recording, unsigned int bit, const void *bytes,
			  size_t size);

/* Leaves it empty. */
void recording_free(struct recording *recording);
