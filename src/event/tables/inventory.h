/* What tables there are for a CPU, and what they give. */
#pragma once

#include "event/tables/sources.h"
#include "event/tables/tables.h"
#include "result/result.h"

/*
 * Fills "cpu_id", "cache", "core_types" and "table_sources". It reads every record and formula, and
 * so fails on any that is broken.
 */
int tables_inventory(struct tables *tables, struct result *result, struct tacho_error *err);
