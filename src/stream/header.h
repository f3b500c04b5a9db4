/* Inside the reader: a recording's description, from its header or from records in its stream. */
#pragma once

#include "stream/format.h"
#include "stream/window.h"

/* Of a feature, such as the tracing data or the build ids. */
#define HEADER_PART_LIMIT (256 << 20)
#define HEADER_PART_TOO_LARGE "a part of its description is larger than 256 MiB"

/* The earliest place that could not be read. */
struct damage {
	const char *why; /* NULL if there is none */
	uint64_t offset;
};

static inline void damage_note(struct damage *damage, const char *why, uint64_t offset)
{
	if (!damage->why || offset < damage->offset)
		*damage = (struct damage){ why, offset };
}

/* Where the records are. */
struct layout {
	uint64_t start;
	uint64_t end;	 /* UINT64_MAX if they run to the end of the file */
	bool unfinished; /* the recorder never came back to write their size, or the features */
};

/* Reads the header and all that it points to. Damage to the features is no failure. */
int header_read(struct window *window, struct recording *recording, struct layout *layout,
		struct damage *damage, struct tacho_error *err);

/*
 * Takes in the record that @c covers, if it is one with which a pipe describes the recording.
 * 0, -ENOMEM, or -EBADMSG with the cause in @c.
 */
int header_take_record(struct recording *recording, uint32_t type, struct cursor *c);
