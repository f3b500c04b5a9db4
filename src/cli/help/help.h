/* "tacho help". */
#pragma once

#include <stdio.h>

void help_print_overview(FILE *out);
