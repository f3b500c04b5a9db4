/*
 * The layout of perf.data: a header, the events, the records, a table with the place of each
 * feature whose bit the header sets, and the features.
 */
#pragma once

#include "stream/encode.h"

#define FILE_MAGIC "PERFILE2"
#define FEATURE_BITS 256

/* The attributes of Linux 5.13. Each perf refuses a file with longer ones than it knows. */
#define FILE_ATTR_SIZE PERF_ATTR_SIZE_VER7

/* So many bytes fit in one record once they are compressed, whatever they are. */
#define FILE_CHUNK_SIZE 64000

/* Those that recording_feature() gives. The last is tacho's own. */
enum raw_feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_NUMA_TOPOLOGY = 14,
	FEATURE_CACHE = 20,
	FEATURE_MEM_TOPOLOGY = 22,
	FEATURE_PLACEMENT = 251,
};

struct file_section {
	uint64_t offset;
	uint64_t size;
};

struct file_header {
	char magic[8];
	uint64_t size;
	uint64_t event_size; /* attributes, then the section of their ids */
	struct file_section events;
	struct file_section data;
	struct file_section type_names; /* of the oldest recordings */
	uint64_t features[FEATURE_BITS / 64];
};

/* Records that a recorder adds to the kernel's. */
enum file_record {
	FILE_RECORD_EVENT = 64,
	FILE_RECORD_TYPE_NAME = 65,
	FILE_RECORD_FORMATS =
		66, /* of tracepoints; followed by a payload that its size leaves out */
	FILE_RECORD_BUILD_ID = 67,
	FILE_RECORD_ROUND = 68,
	FILE_RECORD_TRACE_INFO = 70,
	FILE_RECORD_TRACE = 71, /* followed by such a payload too */
	FILE_RECORD_EVENT_UPDATE = 78,
	FILE_RECORD_TIME_SCALE = 79,
	FILE_RECORD_FEATURE = 80,
	FILE_RECORD_ZSTD = 81,
	FILE_RECORD_ZSTD_ALIGNED = 83,
};

static inline void encode_attr(struct encoder *out, const struct perf_event_attr *attr)
{
	struct perf_event_attr sized = *attr;

	sized.size = FILE_ATTR_SIZE;
	encode_bytes(out, &sized, FILE_ATTR_SIZE);
}

/* Adds the table and the features, for a place @offset bytes into the file, and sets their bits. */
void features_encode(const struct recording *recording, uint64_t offset, struct encoder *out,
		     uint64_t bits[FEATURE_BITS / 64]);

/* Whether features_decode() has a use for it. */
bool feature_known(unsigned int bit);

/* 0, -ENOMEM, or -EBADMSG with the cause in @c. */
int features_decode(struct recording *recording, unsigned int bit, struct cursor *c);
