/*
 * C.UTF-8's characters and their widths, built in: older systems lack that locale, or have it in
 * another glibc's format. glibc has no public way to take a locale from memory. These two functions
 * are its own, from locale/localeinfo.h, and fixed when the executable is linked.
 */
#include <locale.h>
#include <stddef.h>

#include "base/text.h"
#include "static.h"

EMBED(utf8_characters, CTYPE_FILE);

void *_nl_intern_locale_data(int category, const void *data, size_t size);
void *_nl_find_locale(const char *path, size_t path_size, int category, const char **name);
__typeof__(_nl_find_locale) __real__nl_find_locale;
WRAP(_nl_find_locale);

void *own__nl_find_locale(const char *path, size_t path_size, int category, const char **name)
{
	if (category != LC_CTYPE || !text_equal(*name, "C.UTF-8"))
		return __real__nl_find_locale(path, path_size, category, name);
	return _nl_intern_locale_data(category, utf8_characters,
				      (size_t)(utf8_characters_end - utf8_characters));
}
