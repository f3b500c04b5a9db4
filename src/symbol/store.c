#include <fcntl.h>
#include <limits.h>

#include "base/file.h"
#include "base/text.h"
#include "host/files.h"
#include "symbol/kernel/kernel.h"
#include "symbol/lines/lines.h"
#include "symbol/locate/locate.h"
#include "symbol/tables.h"

/* Has no padding. The inode tells apart files of one path when there is no build id. */
struct binary_key {
	uint64_t device, inode;
	uint8_t id[BUILD_ID_LIMIT];
	char path[PATH_MAX];
};

struct symbols *symbols_new(const struct symbols_options *options)
{
	struct symbols *symbols = calloc(1, sizeof(*symbols));

	if (!symbols)
		return NULL;
	symbols->options = *options;
	symbols->options.symfs = options->symfs ?: "";
	if (options->recording && stat(options->recording, &symbols->recording_status) == 0)
		pack_adopt(&symbols->pack, file_open_regular(options->recording));
	return symbols;
}

void symbols_free(struct symbols *symbols)
{
	if (!symbols)
		return;
	vec_for_each(slot, &symbols->binaries) {
		struct binary *binary = *slot;

		kernel_free(binary);
		lines_free(binary->lines);
		map_free(&binary->frames);
		vec_free(&binary->functions);
		vec_free(&binary->plt_entries);
		elf_file_free(binary->debug_file);
		elf_file_free(binary->embedded_symbols);
		elf_file_free(binary->file);
		arena_free(&binary->arena);
		if (binary->jit.fd >= 0)
			close(binary->jit.fd);
	}
	vec_free(&symbols->binaries);
	vec_free(&symbols->containers);
	pack_free(&symbols->pack);
	intern_free(&symbols->keys);
	intern_free(&symbols->source_paths);
	map_free(&symbols->source_namers);
	map_free(&symbols->source_texts);
	map_free(&symbols->demangled);
	arena_free(&symbols->arena);
	free(symbols);
}

static struct binary *find_or_add(struct symbols *symbols, const struct binary_key *key,
				  enum binary_kind kind)
{
	size_t size = offsetof(struct binary_key, path) + strlen(key->path);
	int64_t number = intern_find(&symbols->keys, key, size);

	if (number >= 0)
		return symbols->binaries.at[number];

	struct binary *binary = arena_alloc(&symbols->arena, sizeof(*binary));
	const char *path = arena_string(&symbols->arena, key->path);

	if (!binary || !path || vec_reserve(&symbols->binaries, symbols->binaries.len + 1) < 0 ||
	    intern_bytes(&symbols->keys, key, size) < 0)
		return NULL;
	*binary = (struct binary){ .store = symbols, .kind = kind, .path = path, .jit.fd = -1 };
	symbols->binaries.at[symbols->binaries.len++] = binary;

	const struct runtime *runtime = runtime_of(path);

	if (runtime && runtime->kind == RUNTIME_COMPILES)
		symbols->compiler = runtime;
	return binary;
}

/*
 * Finds a way through procfs to the file that @pid has mapped as @path, if that is not the file
 * which tacho sees there: the process is in a container, or its program has been deleted.
 */
static bool find_own_file(pid_t pid, const char *path, char way[PATH_MAX], struct stat *theirs)
{
	struct stat ours;
	bool visible = stat(path, &ours) == 0;

	if (snprintf(way, PATH_MAX, "/proc/%d/root%s", pid, path) < PATH_MAX &&
	    stat(way, theirs) == 0)
		return !visible || ours.st_dev != theirs->st_dev || ours.st_ino != theirs->st_ino;
	if (visible || host_read_link(way, PATH_MAX, HOST_TASKS, "%d/exe", pid) < 0 ||
	    !text_equal(way, path))
		return false;
	snprintf(way, PATH_MAX, "/proc/%d/exe", pid);
	return stat(way, theirs) == 0;
}

struct binary *symbols_file(struct symbols *symbols, const char *path, const struct build_id *id,
			    pid_t pid)
{
	struct binary_key key = { 0 };
	char way[PATH_MAX];
	struct stat theirs;
	bool own_file = pid > 0 && path[0] == '/' && find_own_file(pid, path, way, &theirs);
	bool has_id = id && id->size;

	text_copy(key.path, sizeof(key.path), path);
	if (has_id) {
		memcpy(key.id, id->bytes, sizeof(key.id));
	} else if (own_file) {
		key.device = theirs.st_dev;
		key.inode = theirs.st_ino;
	}

	struct binary *binary = find_or_add(symbols, &key, BINARY_FILE);

	if (binary && has_id)
		binary->id = *id;
	if (binary && own_file && !binary->file && !binary->file_sought &&
	    locate_try_file(binary, file_open_stored(AT_FDCWD, way, 0)))
		binary->root = arena_printf(&symbols->arena, "/proc/%d/root", pid);
	return binary;
}

struct binary *symbols_jit(struct symbols *symbols, pid_t pid)
{
	struct binary_key key = { .inode = BINARY_JIT };

	snprintf(key.path, sizeof(key.path), "%s/tmp/perf-%d.map", symbols->options.symfs, pid);

	struct binary *binary = find_or_add(symbols, &key, BINARY_JIT);

	if (binary && !binary->jit.pid)
		jit_attach(binary, pid);
	return binary;
}

struct binary *symbols_kernel(struct symbols *symbols, const struct kernel_identity *identity)
{
	if (symbols->kernel)
		return symbols->kernel;

	struct binary_key key = { .inode = BINARY_KERNEL };

	text_copy(key.path, sizeof(key.path), symbols->options.kallsyms ?: "/proc/kallsyms");
	symbols->kernel = find_or_add(symbols, &key, BINARY_KERNEL);
	if (!symbols->kernel)
		return NULL;

	struct kernel_identity *copy = &symbols->kernel->kernel.identity;

	if (identity)
		*copy = *identity;
	if (!copy->anchor)
		copy->anchor_address = 0;
	copy->release = copy->release ? arena_string(&symbols->arena, copy->release) : NULL;
	copy->anchor = arena_string(&symbols->arena, copy->anchor ?: "_stext") ?: "";
	return symbols->kernel;
}
