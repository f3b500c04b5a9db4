#include "base/vec.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

#include "base/macros.h"

/* @at points to a pointer of some other type, which only memcpy may read as a void pointer. */
static char *elements_of(const void *at)
{
	char *elements;

	memcpy(&elements, at, sizeof(elements));
	return elements;
}

int vec_reserve_raw(void *at, size_t *cap, size_t wanted, size_t element_size)
{
	if (wanted <= *cap)
		return 0;

	size_t grown = max_of(wanted, *cap + *cap / 2 + 4);

	if (grown > PTRDIFF_MAX / element_size)
		return -ENOMEM;

	void *elements = realloc(elements_of(at), grown * element_size);

	if (!elements)
		return -ENOMEM;
	memcpy(at, &elements, sizeof(elements));
	*cap = grown;
	return 0;
}

void *vec_extend_raw(void *at, size_t *len, size_t *cap, size_t count, size_t element_size)
{
	if (count > SIZE_MAX - *len || vec_reserve_raw(at, cap, *len + count, element_size) < 0)
		return NULL;

	void *first = elements_of(at) + *len * element_size;

	*len += count;
	return memset(first, 0, count * element_size);
}

void vec_free_raw(void *vec)
{
	free(elements_of(vec));
}
