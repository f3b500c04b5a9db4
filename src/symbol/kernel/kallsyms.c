#include "symbol/kernel/kallsyms.h"

#include <stdio_ext.h>

#include "base/file.h"
#include "base/text.h"
#include "host/files.h"
#include "symbol/kernel/kernel.h"
#include "symbol/tables.h"

#define LONGEST_LINE 4096 /* the kernel allows a name 512 bytes */
#define READ_BUFFER_SIZE (64 << 10)

/* Reserved at once, since growing an array interrupts the thread that reads the samples. */
#define USUAL_SYMBOLS (256 << 10)
#define USUAL_TEXTS_SIZE ((size_t)8 << 20)

#define END_OF_CODE "_etext"

struct line {
	uint64_t address;
	char type;
	const char *name;
	const char *module;
};

/* Cuts off the next word, which is NULL if there is none. strtok_r() is three times as slow. */
static char *take_word(char **rest)
{
	char *word = *rest;

	while (*word && (unsigned char)*word <= ' ')
		word++;

	char *end = word;

	while ((unsigned char)*end > ' ')
		end++;
	*rest = end + (*end != '\0');
	*end = '\0';
	return *word ? word : NULL;
}

/* strtoull() would take as long as all the rest of the reading. Other spellings are left to it. */
static uint64_t take_address(char *text, char **rest)
{
	uint64_t address = 0;
	size_t digits = strspn(text, "0123456789abcdef");

	if (digits != 2 * sizeof(address) || text[digits] != ' ')
		return strtoull(text, rest, 16);
	for (size_t i = 0; i < digits; i++)
		address = address << 4 | (uint64_t)((text[i] & 15) + 9 * (text[i] >> 6));
	*rest = text + digits;
	return address;
}

/* Cuts @text into pieces. */
static bool parse_line(char *text, struct line *line)
{
	char *rest;

	line->address = take_address(text, &rest);

	const char *type = rest == text ? NULL : take_word(&rest);

	if (!type || type[1])
		return false;
	line->type = type[0];
	line->name = take_word(&rest);
	line->module = take_word(&rest);
	return line->name;
}

/* Data, and the ends of the kernel's code. */
static bool is_boundary(const struct line *line)
{
	return !strchr("tTwW", line->type) ||
	       (line->name[0] == '_' &&
		(text_equal(line->name, END_OF_CODE) || text_equal(line->name, "_einittext")));
}

/* The padding before a function, and the marks around a group of functions or of instructions. */
static bool is_marker(const char *name)
{
	if (name[0] != '_')
		return name[0] == '$';
	return text_after(name, "__pfx_") || text_after(name, "__cfi_") ||
	       strstr(name, "_text_start") || strstr(name, "_text_end");
}

/* Gives where the copy of @text is, with @type just before it; or 0 if there is no room. */
static uint32_t keep_text(struct kallsyms *list, char type, const char *text)
{
	size_t at = list->texts.len + 1, size = strlen(text) + 1;

	if (at + size > UINT32_MAX || vec_reserve(&list->texts, at + size) < 0)
		return 0;
	list->texts.at[at - 1] = type;
	memcpy(list->texts.at + at, text, size);
	list->texts.len = at + size;
	return (uint32_t)at;
}

static int add_symbol(struct kallsyms *list, const struct line *line)
{
	struct listed_symbol symbol = { line->address };

	if (!line->address || is_marker(line->name))
		return 0;
	if (line->module) {
		if (!list->last_module ||
		    !text_equal(list->texts.at + list->last_module, line->module))
			list->last_module = keep_text(list, 0, line->module);
		if (!(symbol.module = list->last_module))
			return -ENOMEM;
	}
	if (!is_boundary(line) && !(symbol.name = keep_text(list, line->type, line->name)))
		return -ENOMEM;
	list->unsorted |= list->symbols.len &&
			  list->symbols.at[list->symbols.len - 1].address > line->address;
	return vec_push(&list->symbols, symbol);
}

/* Each boot puts the kernel at another address, all of it moved alike. */
static void take_anchor(struct kernel_state *kernel, uint64_t address)
{
	kernel->list.has_anchor = true;
	kernel->identity.anchor_address = kernel->identity.anchor_address ?: address;
	kernel->list.shift = kernel->identity.anchor_address - address;
}

/*
 * The running kernel lists its own code first and in order, and then as much again of data and
 * modules. It takes long over each line, so those are left until a place outside is asked for.
 */
static int read_lines(struct kernel_state *kernel)
{
	struct kallsyms *list = &kernel->list;
	char text[LONGEST_LINE];
	struct line line;

	while (!list->abandoned && fgets(text, sizeof(text), list->unread)) {
		if (!strchr(text, '\n') && !feof(list->unread))
			break;
		if (!parse_line(text, &line))
			continue;
		list->has_lines = true;
		if (line.address && text_equal(line.name, kernel->identity.anchor))
			take_anchor(kernel, line.address);
		if (add_symbol(list, &line) < 0)
			return -ENOMEM;
		if (list->is_live && list->has_anchor && text_equal(line.name, END_OF_CODE))
			return 0;
	}
	fclose(take_pointer(list->unread));
	return list->has_lines ? 0 : -ENODATA;
}

/* Modules land anywhere, so those of another boot say nothing. */
static void drop_modules(struct kallsyms *list)
{
	size_t kept = 0;

	vec_for_each(symbol, &list->symbols)
		if (!symbol->module)
			list->symbols.at[kept++] = *symbol;
	list->symbols.len = kept;
}

static int compare_symbols(const void *first, const void *second)
{
	const struct listed_symbol *a = first, *b = second;

	return compare_numbers(a->address, b->address) ?: compare_numbers(a->name, b->name);
}

static void give_up(struct binary *binary, enum trouble trouble, int status)
{
	kallsyms_free(&binary->kernel.list);
	binary->names_trouble = trouble;
	binary->error = -status;
}

static void read_on(struct binary *binary)
{
	const struct kernel_identity *recorded = &binary->kernel.identity;
	struct kallsyms *list = &binary->kernel.list;
	int status = read_lines(&binary->kernel);

	if (status < 0)
		give_up(binary, TROUBLE_UNREADABLE, status);
	/* With nothing else to know the running kernel by, only its address shows it is the one. */
	else if (list->shift && list->is_live && !recorded->id.size && !recorded->release)
		give_up(binary, TROUBLE_OTHER_KERNEL, 0);
	else if (!list->symbols.len)
		give_up(binary, TROUBLE_HIDDEN_KERNEL, 0);
	if (list->shift)
		drop_modules(list);
	if (list->unsorted)
		vec_sort(&list->symbols, compare_symbols);
}

int kallsyms_open(struct binary *kernel)
{
	const char *copy = kernel->store->options.kallsyms;

	if (copy)
		return file_open_regular(copy);

	int packed = pack_open(&kernel->store->pack, pack_name_for(PACK_KALLSYMS, kernel).text);

	if (packed >= 0)
		return packed;
	kernel->kernel.list.is_live = kernel_is_running(&kernel->kernel.identity);
	return kernel->kernel.list.is_live ? host_open(HOST_PROC, "kallsyms") : -ESRCH;
}

void kallsyms_read(struct binary *kernel, int fd)
{
	struct kallsyms *list = &kernel->kernel.list;
	auto_close int owned = fd;

	if (fd < 0) {
		give_up(kernel, fd == -ESRCH ? TROUBLE_OTHER_KERNEL : TROUBLE_UNREADABLE, fd);
		return;
	}
	list->buffer = malloc(READ_BUFFER_SIZE);
	if (list->buffer && vec_reserve(&list->symbols, USUAL_SYMBOLS) == 0 &&
	    vec_reserve(&list->texts, USUAL_TEXTS_SIZE) == 0)
		list->unread = fdopen(fd, "r");
	if (!list->unread) {
		give_up(kernel, TROUBLE_UNREADABLE, -ENOMEM);
		return;
	}
	take_fd(&owned);
	__fsetlocking(list->unread, FSETLOCKING_BYCALLER);
	setvbuf(list->unread, list->buffer, _IOFBF, READ_BUFFER_SIZE);
	read_on(kernel);
}

/* How many symbols lie at or before @address. */
static size_t count_up_to(const struct kallsyms *list, uint64_t address)
{
	size_t low = 0, high = list->symbols.len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (list->symbols.at[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The best of the names at the address of the last of @count symbols, or NULL if it has none. */
static const struct listed_symbol *choose_alias(const struct kallsyms *list, size_t count)
{
	const struct listed_symbol *symbols = list->symbols.at, *best = NULL;
	uint32_t best_rank = 0;

	for (size_t i = count; i-- > 0 && symbols[i].address == symbols[count - 1].address;) {
		if (!symbols[i].name)
			continue;

		const char *name = list->texts.at + symbols[i].name;
		uint32_t rank =
			table_rank(name, name[-1] == 't' ? EXPOSURE_LOCAL : EXPOSURE_GLOBAL);

		if (rank > best_rank) {
			best = &symbols[i];
			best_rank = rank;
		}
	}
	return best;
}

/* For the last of @count symbols. It has the size 0 if that is no function. */
static struct function *new_function(const struct kallsyms *list, size_t count, struct arena *arena)
{
	const struct listed_symbol *symbol = choose_alias(list, count);
	struct function *function = arena_alloc(arena, sizeof(*function));

	if (!function || !symbol)
		return function;

	uint64_t next = count < list->symbols.len ? list->symbols.at[count].address : UINT64_MAX;

	function->start = symbol->address + list->shift;
	function->size = min_of(next - symbol->address, GUESSED_SIZE_LIMIT);
	function->linkage = arena_string(arena, list->texts.at + symbol->name);
	if (symbol->module)
		function->module = arena_string(arena, list->texts.at + symbol->module);
	return function->linkage ? function : NULL;
}

struct function *kallsyms_find(struct binary *kernel, uint64_t place)
{
	struct kallsyms *list = &kernel->kernel.list;
	size_t count = count_up_to(list, place - list->shift);

	while (list->unread && (count == 0 || count == list->symbols.len)) {
		read_on(kernel);
		count = count_up_to(list, place - list->shift);
	}

	struct map_entry *known =
		count ? map_put(&list->functions, list->symbols.at[count - 1].address) : NULL;

	if (known && !known->pointer)
		known->pointer = new_function(list, count, &kernel->arena);

	struct function *function = known ? known->pointer : NULL;

	return function && place - function->start < function->size ? function : NULL;
}

void kallsyms_free(struct kallsyms *list)
{
	if (list->unread)
		fclose(take_pointer(list->unread));
	free(take_pointer(list->buffer));
	vec_free(&list->symbols);
	vec_free(&list->texts);
	map_free(&list->functions);
}
