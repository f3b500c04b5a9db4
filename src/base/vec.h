/* A growing array. All zeroes is an empty one. Growing moves the elements. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

/* The body of a vector of @type: "struct names VEC_OF(char *);" or "struct VEC_OF(int) fds;". */
#define VEC_OF(type)                                                                               \
	{                                                                                          \
		__typeof__(type) *at;                                                              \
		size_t len;                                                                        \
		size_t cap;                                                                        \
	}

int vec_reserve_raw(void *at, size_t *cap, size_t wanted, size_t element_size);
void *vec_extend_raw(void *at, size_t *len, size_t *cap, size_t count, size_t element_size);
void vec_free_raw(void *vec);

#define vec_element_size(vec) sizeof(__typeof__(*(vec)->at))

/* Makes room for @wanted elements in all. 0 or -ENOMEM. */
#define vec_reserve(vec, wanted)                                                                   \
	vec_reserve_raw(&(vec)->at, &(vec)->cap, wanted, vec_element_size(vec))

/* Adds @count > 0 zeroed elements and gives the first, or NULL when out of memory. */
#define vec_extend(vec, count)                                                                     \
	((__typeof__((vec)->at))vec_extend_raw(&(vec)->at, &(vec)->len, &(vec)->cap, count,        \
					       vec_element_size(vec)))

/* Adds a value. 0 or -ENOMEM. */
#define vec_push(vec, ...)                                                                         \
	({                                                                                         \
		__typeof__(*(vec)->at) vec_value = (__VA_ARGS__);                                  \
		int vec_status = (vec)->len < (vec)->cap ? 0 : vec_reserve(vec, (vec)->len + 1);   \
		if (vec_status == 0)                                                               \
			(vec)->at[(vec)->len++] = vec_value;                                       \
		vec_status;                                                                        \
	})

#define vec_for_each(item, vec)                                                                    \
	for (__typeof__((vec)->at + 0)(item) = (vec)->at;                                          \
	     (item) && (item) < (vec)->at + (vec)->len; (item)++)

#define vec_sort(vec, compare)                                                                     \
	((vec)->len ? qsort((vec)->at, (vec)->len, vec_element_size(vec), compare) : (void)0)

/* Frees the array, not what its elements point to, and leaves the vector empty. */
#define vec_free(vec) (free((vec)->at), (vec)->at = NULL, (vec)->len = (vec)->cap = 0)
#define auto_vec __attribute__((cleanup(vec_free_raw)))
