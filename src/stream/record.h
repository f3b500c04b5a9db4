/* One record of a ring or a recording, decoded. Every source yields these to a sink. */
#pragma once

#include <tacho.h>

#include "base/cursor.h"
#include "stream/recording.h"

/* PERF_FORMAT_LOST, which is newer than some kernel headers that tacho builds with. */
#define READ_FORMAT_LOST (UINT64_C(1) << 4)

enum record_kind {
	RECORD_OTHER,
	RECORD_SAMPLE,
	RECORD_MAP,
	RECORD_NAME,
	RECORD_FORK,
	RECORD_EXIT,
	RECORD_LOST,
	RECORD_THROTTLE,
};

/* The spans are laid out as in perf_event_open(2), with their leading counts. */
struct record_sample {
	uint64_t ip;
	uint64_t period; /* always set: the event's fixed period if the sample has none */
	uint64_t address;
	uint64_t physical_address;
	uint64_t weight;
	uint64_t data_source;
	uint64_t transaction;
	uint64_t cgroup;
	uint64_t data_page_size;
	uint64_t code_page_size;
	struct span counts;
	struct span call_chain;
	struct span raw;
	struct span branches;
	struct span user_registers;
	struct span user_stack;
	struct span registers;
	struct span aux;
};

struct record_map {
	uint64_t start;
	uint64_t size;
	uint64_t offset; /* in the file */
	const char *path;
	struct recorded_id id;
	uint64_t device; /* 0, like the inode, if the record has a build id or is of the old kind */
	uint64_t inode;
	bool executable;
	bool shared;
};

struct record_task {
	int32_t pid; /* -1 if unknown, and for the kernel's own maps */
	int32_t tid;
};

/* All that it points to is borrowed until the sink returns. */
struct record {
	enum record_kind kind;
	uint32_t type;	 /* PERF_RECORD_* or FILE_RECORD_* */
	uint16_t misc;	 /* PERF_RECORD_MISC_* */
	uint32_t event;	 /* an index into the recording's events */
	uint64_t fields; /* the PERF_SAMPLE_* that it carries */
	uint64_t time;	 /* 0 if it has none, as when it describes the state before the run */
	uint64_t id;
	uint64_t stream_id;
	uint64_t cpu;
	struct record_task task; /* the one that it is about */
	union {
		struct record_sample sample;
		struct record_map map;
		const char *name;
		struct record_task parent; /* of a fork or exit */
		uint64_t lost;
		struct span trace; /* the payload of a FILE_RECORD_TRACE */
	};
	struct span encoded; /* the whole record, header first */
};

struct record_sink {
	/* A failure ends the stream. */
	int (*take)(void *context, const struct record *record, struct tacho_error *err);
	void *context;
};

static inline bool record_time_known(uint64_t time)
{
	return time != 0 && time != UINT64_MAX;
}

static inline bool record_in_kernel(const struct record *record)
{
	return (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
}

/*
 * Decodes the one record that @c covers; @recording must have an event. A type that tacho has no
 * use for, or a sample of an unknown event, is RECORD_OTHER. 0, or -EBADMSG with the cause in @c.
 */
int record_decode(const struct recording *recording, struct cursor *c, struct record *record);

/* Like record_decode(), for a record that is known to be whole and of @event. */
void record_decode_as(const struct recording *recording, uint32_t event, struct span encoded,
		      struct record *record);

/* Where the fields of samples lie if all are words, but for a call chain at the end. */
struct sample_shape {
	uint64_t fields;    /* that it was worked out for */
	size_t words;	    /* 0 if such samples have other fields, or no time */
	size_t time_word;   /* which of them */
	uint16_t places[9]; /* of each in struct record */
};

struct sample_shape sample_shape_of(uint64_t fields);

/* False if the sample names an event that the recording lacks. */
bool record_sample_event(const struct recording *recording, struct span encoded, uint32_t *event);

/* One counter of a sample that carries the counts of its group. */
struct record_count {
	uint64_t id;
	uint64_t value; /* since the counter was opened */
};

/* False past the last, or if the counts have no ids. */
bool record_count_at(const struct record *record, const struct perf_event_attr *attr, size_t index,
		     struct record_count *count);

/* A cursor over the entries of a sample's branch stack, which are struct perf_branch_entry. */
struct cursor record_branches(const struct record *record, const struct perf_event_attr *attr);

/* The bytes that follow every record but a sample, to say where and when it was made. */
size_t record_trailer_size(const struct perf_event_attr *attr);
