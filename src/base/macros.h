/* Small macros that every folder uses. */
#pragma once

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, args_at) __attribute__((format(printf, format_at, args_at)))

/* Each use has its own names, so that they can be nested. */
#define pick_numbered(a, op, b, n)                                                                 \
	({                                                                                         \
		__auto_type first_##n = (a);                                                       \
		__auto_type second_##n = (b);                                                      \
		first_##n op second_##n ? first_##n : second_##n;                                  \
	})
#define pick_with(a, op, b, n) pick_numbered(a, op, b, n)
#define min_of(a, b) pick_with(a, <, b, __COUNTER__)
#define max_of(a, b) pick_with(a, >, b, __COUNTER__)

/* -1, 0 or 1, for sorting. */
#define compare_numbers(a, b) (((a) > (b)) - ((a) < (b)))
