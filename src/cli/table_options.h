/* --cpu-id, --smt, --const and --tables. */
#pragma once

#include "cli/options.h"
#include "event/tables/tables.h"

/* Fills a struct tables_options. */
extern const struct option_spec table_option_specs[];
