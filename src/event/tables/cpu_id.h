/* CPU ids as the tables spell them: "GenuineIntel-6-55-4", or an Arm MIDR. */
#pragma once

#include <stdbool.h>
#include <tacho.h>

#define CPU_ID_SIZE 64

/* Writes @typed in the tables' spelling, or fails if it is no CPU id. */
int cpu_id_normalise(const char *typed, char id[CPU_ID_SIZE], struct tacho_error *err);

bool cpu_id_is_arm(const char *id);
bool cpu_id_is_intel(const char *id);

/*
 * Whether a map file's @pattern covers the normalised @id. For x86 it is a regular expression, and
 * the stepping counts only if it has one. For Arm it is a MIDR, and covers later revisions too.
 */
bool cpu_id_matches(const char *pattern, const char *id);
