/* Numbers as people read them, for text views and for the sentences of findings and notes. */
#pragma once

/* Returned by value, so that "figure_count(n).text" can be an argument. NAN gives "-". */
struct figure {
	char text[48];
};

struct figure figure_count(double count);		 /* 1,234,567 */
struct figure figure_fixed(double number, int decimals); /* 1,234.57 */
struct figure figure_short(double count);		 /* 987, 12.3 k, 1.23 M */
struct figure figure_percent(double percent);		 /* 12.3% */
struct figure figure_seconds(double seconds);		 /* 450 us, 12.3 ms, 1.23 s */
struct figure figure_bytes(double bytes);		 /* 512 B, 1.50 MiB */
