/* The layouts of tracepoints' payloads, without which perf refuses a recording of them. */
#pragma once

#include "stream/recording.h"

/* Sets the recording's tracing data, if it has tracepoints. 0 or -ENOMEM. */
int tracing_data_describe(struct recording *recording);
