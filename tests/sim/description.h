/* A machine's description: JSON files laid over each other. */
#pragma once

#include <json-c/json.h>
#include <stdint.h>

#include "base/macros.h"

/* A broken simulation must never pass for a refusal by the kernel, so it ends the program. */
_Noreturn void sim_fail(const char *format, ...) PRINTF_LIKE(1, 2);

struct json_object *description_load(const char *name, const char *patch);

/* The value at a path such as "sysctl/nmi_watchdog" under @object; or NULL. */
struct json_object *description_find(struct json_object *object, const char *path);

/* "" if it is missing. */
const char *description_text(struct json_object *object, const char *path);

/* A number, a flag, or a string such as "0x3c". 0 if it is missing. */
int64_t description_number(struct json_object *object, const char *path);
int64_t description_as_number(struct json_object *value);

/* A list such as "0-3,32" as bits. */
uint64_t description_bits(struct json_object *object, const char *path);

/* 0 for NULL. */
static inline size_t description_length(struct json_object *array)
{
	return array ? json_object_array_length(array) : 0;
}
