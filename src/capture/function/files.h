/* The files in which a target's functions are looked for. */
#pragma once

#include "host/pmu.h"
#include "target/target.h"

/* Adds the program and then its libraries to @paths. The texts live in @arena. */
int target_files(const struct target_spec *spec, struct arena *arena, struct names *paths,
		 struct tacho_error *err);

/* Adds the paths in the output of "ld.so --list", which it cuts up, or in NULL. 0 or -ENOMEM. */
int files_parse_libraries(char *listing, struct arena *arena, struct names *paths);
