/* The stored form of a result. */
#pragma once

#include <tacho.h>

#include "result/result.h"

/*
 * Writes one JSON object, with a line for each row. Bytes that are not UTF-8 become U+FFFD.
 * 0 or -ENOMEM; the caller checks @out.
 */
int result_write_json(const struct result *result, FILE *out);

/* Reads what result_write_json() wrote, in this release or an earlier one. */
int result_parse_json(const char *text, struct result **result, struct tacho_error *err);

/* -E2BIG if json-c would need far more memory for @text than for any real result or table. */
int json_check_size(const char *text, struct tacho_error *err);
