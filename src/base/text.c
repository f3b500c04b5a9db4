#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "base/macros.h"

void text_copy(char *to, size_t size, const char *text)
{
	size_t length = strnlen(text, size - 1);

	memcpy(to, text, length);
	to[length] = '\0';
}

const char *text_basename(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash && slash[1] ? slash + 1 : path;
}

int text_to_u64(const char *text, uint64_t *number)
{
	bool hex = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
	char *end;

	if (!isdigit((unsigned char)text[0]))
		return -EINVAL;
	errno = 0;
	*number = strtoull(text, &end, hex ? 16 : 10);
	if (*end)
		return -EINVAL;
	return errno ? -ERANGE : 0;
}

static const char *skip_spaces(const char *text)
{
	return text + strspn(text, " \t\r\n");
}

/* The number at *@text, which moves past it and the spaces after it; or -1. */
static long take_id(const char **text)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return -1;

	long id = strtol(*text, &end, 10);

	*text = skip_spaces(end);
	return id <= INT_MAX ? id : -1;
}

int text_to_ids(const char *text, struct ids *ids)
{
	for (text = skip_spaces(text); *text;) {
		long first = take_id(&text);
		long last = first;

		if (*text == '-') {
			text++;
			last = take_id(&text);
		}
		if (first < 0 || last < first)
			return -EINVAL;
		if (ids->len + (size_t)(last - first) >= IDS_LIMIT)
			return -E2BIG;
		for (long id = first; id <= last; id++)
			if (vec_push(ids, (int)id) < 0)
				return -ENOMEM;
		if (*text == ',')
			text = skip_spaces(text + 1);
	}
	ids_sort(ids);
	return 0;
}

static int compare_ids(const void *a, const void *b)
{
	return compare_numbers(*(const int *)a, *(const int *)b);
}

void ids_sort(struct ids *ids)
{
	size_t kept = 0;

	vec_sort(ids, compare_ids);
	vec_for_each(id, ids)
		if (kept == 0 || ids->at[kept - 1] != *id)
			ids->at[kept++] = *id;
	ids->len = kept;
}

bool ids_contain(const struct ids *ids, int id)
{
	return ids->len && bsearch(&id, ids->at, ids->len, sizeof(id), compare_ids);
}

uint32_t text_next_character(const char **text)
{
	static const uint32_t smallest[] = { 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)(*text)++;

	if (bytes[0] < 0x80)
		return bytes[0];
	if (bytes[0] < 0xc2 || bytes[0] > 0xf4)
		return TEXT_NOT_UTF8;

	int more = 1 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
	uint32_t character = bytes[0] & (0x3fU >> more);

	for (int i = 1; i <= more; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return TEXT_NOT_UTF8;
		character = character << 6 | (bytes[i] & 0x3fU);
	}
	if (character < smallest[more] || character > 0x10ffff || character >> 11 == 0xd800 >> 11)
		return TEXT_NOT_UTF8;
	*text += more;
	return character;
}

bool text_is_printable(uint32_t character)
{
	bool control = character < 0x20 || (character >= 0x7f && character < 0xa0);
	bool reorders = (character >= 0x2028 && character <= 0x202e) ||
			(character >= 0x2066 && character <= 0x2069);

	return character != TEXT_NOT_UTF8 && !control && !reorders;
}

char *text_shell_quote(const char *word)
{
	static const char inner_quote[] = "'\\''";
	const char *special = word;

	while (isalnum((unsigned char)*special) || (*special && strchr("%+,-./:=@_", *special)))
		special++;
	if (*word && !*special)
		return strdup(word);

	char *quoted = malloc(strlen(word) * strlen(inner_quote) + sizeof("''"));
	char *end = quoted;

	if (!quoted)
		return NULL;
	*end++ = '\'';
	for (; *word; word++) {
		if (*word == '\'')
			end = stpcpy(end, inner_quote);
		else
			*end++ = *word;
	}
	memcpy(end, "'", sizeof("'"));
	return quoted;
}
