/* The machine's nodes and the pages' places, as features of a recording. */
#pragma once

#include "analysis/memory/numa/placement.h"
#include "stream/recording.h"

/* Both give 0 or -ENOMEM. A feature is read as far as it is whole. */
int stored_read(const struct recording *recording, struct nodes *nodes,
		struct placement *placement);
int stored_write(struct recording *recording, const struct nodes *nodes,
		 const struct placement *placement);
