/* Build ids, which tell one build of a program from another. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What perf.data has room for. A longer id is cut to this. */
#define BUILD_ID_LIMIT 20

/* All zeroes means that the id is not known. */
struct build_id {
	uint8_t bytes[BUILD_ID_LIMIT]; /* padded with zeroes */
	uint8_t size;
};

struct build_id_text {
	char text[2 * BUILD_ID_LIMIT + 1];
};

struct build_id build_id_from(const void *bytes, size_t size);

/* Each gives an id of size 0 if there is none or it cannot be read. */
struct build_id build_id_of_file(const char *path);
struct build_id build_id_of_kernel(void);
struct build_id build_id_of_vdso(void);

/* Ignores the sizes, since old recordings pad every id to 20 bytes. */
bool build_id_equal(const struct build_id *a, const struct build_id *b);

struct build_id_text build_id_text(const struct build_id *id);
