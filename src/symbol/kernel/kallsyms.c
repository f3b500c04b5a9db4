/* The functions of the kernel and its modules, from lines such as "ffff8000 t name\t[module]". */
#include "base/file.h"
#include "base/text.h"
#include "host/files.h"
#include "symbol/kernel/kernel.h"
#include "symbol/tables.h"

#define READ_BUFFER_SIZE (64 << 10)

struct kernel_symbol {
	uint64_t address;
	char type;
	const char *name;
	const char *module;
};

/* Cuts @line into pieces. */
static bool parse_line(char *line, struct kernel_symbol *symbol)
{
	char *rest;

	symbol->address = strtoull(line, &rest, 16);

	const char *type = rest == line ? NULL : strtok_r(NULL, " \t", &rest);

	if (!type || type[1])
		return false;
	symbol->type = type[0];
	symbol->name = strtok_r(NULL, " \t\r\n", &rest);
	symbol->module = strtok_r(NULL, " \t\r\n", &rest);
	return symbol->name;
}

/* Data, and the ends of the kernel's code. */
static bool is_boundary(const struct kernel_symbol *symbol)
{
	return !strchr("tTwW", symbol->type) || text_equal(symbol->name, "_etext") ||
	       text_equal(symbol->name, "_einittext");
}

/* The padding before a function, and the marks around a group of functions or of instructions. */
static bool is_marker(const char *name)
{
	if (name[0] != '_')
		return name[0] == '$';
	return text_after(name, "__pfx_") || text_after(name, "__cfi_") ||
	       strstr(name, "_text_start") || strstr(name, "_text_end");
}

/* *@module is the last module's name, which its many symbols share. */
static int add_symbol(struct binary *binary, const struct kernel_symbol *symbol,
		      const char **module)
{
	struct arena *arena = &binary->arena;

	if (is_marker(symbol->name))
		return 0;
	if (is_boundary(symbol))
		return table_add_boundary(&binary->functions, symbol->address);
	if (symbol->module && !(*module && text_equal(*module, symbol->module)))
		*module = arena_string(arena, symbol->module);

	struct function function = {
		.start = symbol->address,
		.module = symbol->module ? *module : NULL,
		.linkage = arena_string(arena, symbol->name),
	};
	enum exposure exposure = symbol->type == 't' ? EXPOSURE_LOCAL : EXPOSURE_GLOBAL;

	if (!function.linkage)
		return -ENOMEM;
	return table_add(binary, &binary->functions, function, table_rank(symbol->name, exposure));
}

/*
 * Each boot puts the kernel at another address, all of it moved alike. Modules land anywhere, so
 * those of another boot are dropped.
 */
static void move_to_recorded_boot(struct ranges *table, uint64_t shift)
{
	size_t kept = 0;

	vec_for_each(range, table) {
		struct function *function = range->item;

		if (function && function->module)
			continue;
		range->start = range->end = range->start + shift;
		if (function)
			function->start = range->start;
		table->at[kept++] = *range;
	}
	table->len = kept;
}

static int read_list(struct binary *binary, FILE *list)
{
	struct kernel_identity *recorded = &binary->kernel.identity;
	auto_free char *line = NULL;
	size_t capacity = 0;
	const char *module = NULL;
	uint64_t shift = 0;
	bool has_symbols = false;

	while (!binary->kernel.abandoned && getline(&line, &capacity, list) > 0) {
		struct kernel_symbol symbol;

		if (!parse_line(line, &symbol))
			continue;
		has_symbols = true;
		if (!symbol.address)
			continue;
		if (text_equal(symbol.name, recorded->anchor)) {
			recorded->anchor_address = recorded->anchor_address ?: symbol.address;
			shift = recorded->anchor_address - symbol.address;
		}
		if (add_symbol(binary, &symbol, &module) < 0)
			return -ENOMEM;
	}
	/* With nothing else to know the running kernel by, only its address shows it is the one. */
	if (shift && binary->kernel.list_is_live && !recorded->id.size && !recorded->release) {
		vec_free(&binary->functions);
		binary->names_trouble = TROUBLE_OTHER_KERNEL;
		return 0;
	}
	binary->kernel.moved = shift != 0;
	if (shift)
		move_to_recorded_boot(&binary->functions, shift);
	if (has_symbols && !binary->functions.len)
		binary->names_trouble = TROUBLE_HIDDEN_KERNEL;
	return has_symbols ? 0 : -ENODATA;
}

int kallsyms_open(struct binary *kernel)
{
	const char *copy = kernel->store->options.kallsyms;

	if (copy)
		return file_open_regular(copy);

	int packed = pack_open(&kernel->store->pack, pack_name_for(PACK_KALLSYMS, kernel).text);

	if (packed >= 0)
		return packed;
	kernel->kernel.list_is_live = kernel_is_running(&kernel->kernel.identity);
	return kernel->kernel.list_is_live ? host_open(HOST_PROC, "kallsyms") : -ESRCH;
}

int kallsyms_read(struct binary *binary, int fd)
{
	auto_close int owned = fd;

	if (fd == -ESRCH) {
		binary->names_trouble = TROUBLE_OTHER_KERNEL;
		return 0;
	}
	if (fd < 0)
		return fd;

	char buffer[READ_BUFFER_SIZE];
	auto_fclose FILE *list = fdopen(fd, "r");

	if (!list)
		return -errno;
	take_fd(&owned);
	setvbuf(list, buffer, _IOFBF, sizeof(buffer));
	return read_list(binary, list);
}
