/* --cpu-id, --smt, --const and --tables. */
#pragma once

#include "cli/options.h"
#include "event/tables/tables.h"

/* Fills a struct tables_options. */
extern const struct option_spec table_option_specs[];

/* The same with --cpu-id and --tables only, for a command that evaluates no formula. */
extern const struct option_spec table_source_option_specs[];
extern const struct option_spec table_cpu_option_specs[]; /* --cpu-id alone */
