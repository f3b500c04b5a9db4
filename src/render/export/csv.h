/* The quoting that the formats with columns share. */
#pragma once

#include <stdio.h>

/* One field of a CSV file whose fields may also be separated by @separator. */
void csv_write_text(FILE *out, const char *text, const char *separator);
