/* -M, for the commands that show assembly. */
#pragma once

#include "cli/options.h"
#include "isa/listing.h"

/* Fills an enum syntax. */
extern const struct option_spec syntax_option_specs[];
