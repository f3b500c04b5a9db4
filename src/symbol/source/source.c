#include "symbol/source/source.h"

#include <ctype.h>
#include <limits.h>

#include "base/file.h"
#include "base/text.h"
#include "symbol/lines/lines.h"
#include "symbol/source/claim.h"

#define SOURCE_SIZE_LIMIT (64 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Parts of the paths of code that is not the user's to change. */
static const char *const library_directories[] = {
	"/usr/include/",    "/usr/local/include/", "/include/c++/",
	"/lib/gcc/", /* the compilers' own headers, such as immintrin.h */
	"/lib/gcc-cross/",  "/lib/clang/",	   "/lib64/gcc/",
	"/lib64/clang/",    "-linux-gnu/include/", /* a cross compiler's libc */
	"/rustc/", /* Rust's standard library, as rustup and Debian build it */
	"/usr/src/rustc-",  "/lib/rustlib/",	   "/rust/deps/",
	"/cargo/registry/", "/.cargo/registry/",   "/.cargo/git/",
};

struct source_text {
	size_t line_count;
	const char *lines[];
};

/* Shortens @path in place. */
static void simplify(char *path)
{
	char *start = path + (path[0] == '/');
	char *end = start;
	size_t removable = 0; /* the parts that a ".." would cancel */

	for (const char *part = start; *part;) {
		size_t length = strcspn(part, "/");
		size_t with_slash = length + (part[length] == '/');
		bool is_dots = strspn(part, ".") == length;

		if (is_dots && length == 2 && removable) {
			for (end--; end > start && end[-1] != '/';)
				end--;
			removable--;
		} else if (!is_dots || length >= 2) {
			end = (char *)memmove(end, part, with_slash) + with_slash;
			removable += !is_dots || length > 2;
		}
		part += with_slash;
	}
	*end = '\0';
}

const char *source_path(struct binary *binary, const char *directory, const char *name)
{
	if (!name)
		return NULL;

	/* libdw has already put the directory before some names. */
	const char *below = directory ? text_after(name, directory) : NULL;
	bool is_whole = !directory || !directory[0] || name[0] == '/' || (below && *below == '/');
	char path[PATH_MAX];

	if (snprintf(path, sizeof(path), "%s%s%s", is_whole ? "" : directory, is_whole ? "" : "/",
		     name) >= PATH_MAX)
		return NULL;
	simplify(path);

	const char *known = intern_string(&binary->store->source_paths, path);
	struct map_entry *namer =
		known ? map_put(&binary->store->source_namers, (uintptr_t)known) : NULL;

	if (namer && !namer->pointer)
		namer->pointer = binary;
	return namer ? known : NULL;
}

bool source_is_library(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(library_directories); i++) {
		if (strstr(path, library_directories[i]))
			return true;
	}
	return false;
}

const struct source_frame *source_own_frame(const struct source_frame *frame)
{
	while (frame && frame->caller && (!frame->line || source_is_library(frame->file)))
		frame = frame->caller;
	return frame;
}

static char *trim_end(char *line)
{
	char *end = line + strlen(line);

	while (end > line && isspace((unsigned char)end[-1]))
		*--end = '\0';
	return line;
}

static struct source_text *split_lines(struct arena *arena, const char *contents)
{
	char *rest = arena_string(arena, text_after(contents, BYTE_ORDER_MARK) ?: contents);
	size_t count = 1;

	for (const char *at = contents; (at = strchr(at, '\n')); at++)
		count++;

	struct source_text *text = arena_alloc(arena, sizeof(*text) + count * sizeof(char *));

	while (text && rest && *rest)
		text->lines[text->line_count++] = trim_end(strsep(&rest, "\n"));
	return text;
}

static int open_named_by(struct binary *binary, const char *file)
{
	const struct symbols *symbols = binary->store;
	const struct stat *debug_file = &binary->lines->file->status;
	/* An unpacked copy is in no directory. */
	struct source_claim claim = { debug_file, &symbols->recording_status,
				      .packed = symbols->pack.start && !debug_file->st_nlink };
	char copy[2 * PATH_MAX];
	int fd = -ENOENT;

	snprintf(copy, sizeof(copy), "%s/%s", symbols->options.symfs, file);
	if (symbols->options.symfs[0])
		fd = source_open_claimed(copy, &claim);
	if (fd < 0 && fd != -EPERM)
		fd = source_open_claimed(file, &claim);
	if (fd == -EPERM)
		binary->withheld_source = file;
	return fd;
}

int source_open(struct symbols *symbols, const char *file)
{
	int fd = pack_open(&symbols->pack, pack_name(PACK_SOURCE, file).text);
	const struct map_entry *namer = map_find(&symbols->source_namers, (uintptr_t)file);

	return fd < 0 && namer ? open_named_by(namer->pointer, file) : fd;
}

static struct source_text *read_source(struct symbols *symbols, const char *file)
{
	auto_close int fd = source_open(symbols, file);
	auto_free char *contents = NULL;

	if (fd < 0 || file_read_all(fd, SOURCE_SIZE_LIMIT, &contents) < 0)
		return split_lines(&symbols->arena, "");
	return split_lines(&symbols->arena, contents);
}

const char *symbols_indented_line(struct symbols *symbols, const char *file, unsigned int line)
{
	const char *path = intern_string(&symbols->source_paths, file);
	struct map_entry *known = path ? map_put(&symbols->source_texts, (uintptr_t)path) : NULL;

	if (!known)
		return NULL;
	if (!known->pointer)
		known->pointer = read_source(symbols, path);

	const struct source_text *text = known->pointer;

	return text && line >= 1 && line <= text->line_count ? text->lines[line - 1] : NULL;
}

const char *symbols_line_text(struct symbols *symbols, const char *file, unsigned int line)
{
	const char *text = symbols_indented_line(symbols, file, line);

	return text ? text + strspn(text, " \t\f\v") : NULL;
}

bool binary_predates_source(struct binary *binary, const char *file)
{
	const struct symbols *symbols = binary->store;
	struct stat source;

	/* The times of copies say nothing, nor do those of headers, which come with packages. */
	return binary->file && !symbols->pack.start && !symbols->options.symfs[0] &&
	       !source_is_library(file) && stat(file, &source) == 0 &&
	       source.st_mtime > binary->file->status.st_mtime;
}
