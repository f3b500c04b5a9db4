/* The request that makes precise hardware report data accesses: Arm SPE, Intel PEBS or AMD IBS. */
#pragma once

#include "capture/capture.h"

/* PEBS reports only the loads that take at least this many cycles. */
#define PRECISE_LEAST_LATENCY 30

struct precise_options {
	uint64_t frequency;	/* for PEBS and IBS */
	uint64_t period;	/* if not 0, it replaces that and the next */
	uint64_t spe_period;	/* in operations: SPE knows no frequency */
	uint64_t least_latency; /* 0 for the usual */
};

/* @request points into it, so it must not move. */
struct precise_plan {
	const char *hardware; /* "SPE", "PEBS" or "IBS" */
	struct capture_request request;
	char events[512];
};

/* What this CPU's vendor calls it: "SPE", "PEBS" or "IBS". */
const char *precise_facility(void);

/* Why a machine with a PMU has none, and the remedy. Gives -ENOENT. */
int precise_explain_absence(struct tacho_error *err);

/* -ENOENT if the machine has no such hardware; the message is then the cause alone. */
int precise_plan(struct precise_plan *plan, const struct precise_options *options,
		 struct tacho_error *err);

/* The same at rates that cost little, to go with samples of CPU time. False if it cannot be had. */
bool precise_plan_beside_time(struct precise_plan *plan);
