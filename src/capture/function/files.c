#include "capture/function/files.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include "base/error.h"
#include "base/file.h"
#include "host/files.h"
#include "symbol/elf/file.h"
#include "target/launch.h"

#define LISTING_LIMIT (1 << 20)

static int add_path(struct names *paths, const char *path)
{
	if (!path)
		return -ENOMEM;
	vec_for_each(known, paths)
		if (text_equal(*known, path))
			return 0;
	return vec_push(paths, path);
}

static bool read_loader(const char *program, char *loader, size_t size)
{
	auto_elf_file struct elf_file *file = NULL;
	GElf_Phdr segment;

	if (elf_file_adopt(file_open_regular(program), &file) < 0)
		return false;
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_INTERP)
			return pread(file->fd, loader, min_of(size - 1, (size_t)segment.p_filesz),
				     (off_t)segment.p_offset) > 0;
	return false;
}

/* What the program's own loader says that it would load. The caller frees it. Or NULL. */
static char *list_libraries(const char *program)
{
	char loader[PATH_MAX] = "", option[] = "--list", *listing = NULL;
	auto_free char *path = realpath(program, NULL);
	char *words[] = { loader, option, path, NULL };
	posix_spawn_file_actions_t actions;
	int ends[2];
	pid_t pid;

	if (!path || !read_loader(path, loader, sizeof(loader)) || pipe2(ends, O_CLOEXEC) < 0)
		return NULL;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);

	int failure = posix_spawn(&pid, loader, &actions, NULL, words, environ);

	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	file_read_all(ends[0], LISTING_LIMIT, &listing);
	close(ends[0]);
	if (!failure)
		waitpid(pid, NULL, 0);
	return listing;
}

/* A line is "\tlibc.so.6 => /lib/libc.so.6 (0x7f...)", or has the path alone before the address. */
int files_parse_libraries(char *listing, struct arena *arena, struct names *paths)
{
	char *rest = listing;
	int status = 0;

	for (char *line; status == 0 && (line = strsep(&rest, "\n"));) {
		char *arrow = strstr(line, " => "), *address = strrchr(line, '(');
		char *path = arrow ? arrow + strlen(" => ") : line + strspn(line, "\t");

		if (address && address > path && strchr(path, '/'))
			status = add_path(paths,
					  arena_copy(arena, path, (size_t)(address - 1 - path)));
	}
	return status;
}

static int add_libraries(const char *program, struct arena *arena, struct names *paths)
{
	auto_free char *listing = list_libraries(program);

	return files_parse_libraries(listing, arena, paths);
}

static int add_mapped_files(pid_t task, struct arena *arena, struct names *paths)
{
	auto_free char *maps = NULL;
	int status = add_path(paths, arena_printf(arena, "/proc/%d/exe", task));

	host_read_all(&maps, HOST_TASKS, "%d/maps", task);

	char *rest = maps;

	for (char *line; status == 0 && (line = strsep(&rest, "\n"));) {
		const char *path = strchr(line, '/');

		/* Through its root, as it may be in a container. */
		if (path && strstr(line, " r-xp "))
			status =
				add_path(paths, arena_printf(arena, "/proc/%d/root%s", task, path));
	}
	return status;
}

int target_files(const struct target_spec *spec, struct arena *arena, struct names *paths,
		 struct tacho_error *err)
{
	int status = 0;

	vec_for_each(pid, &spec->pids)
		status = status ?: add_mapped_files(*pid, arena, paths);
	vec_for_each(tid, &spec->tids)
		status = status ?: add_mapped_files(*tid, arena, paths);
	if (status == 0 && !paths->len) {
		const char *program = launch_find_program(spec->command[0], arena);

		if (!program)
			return error_set(err, ENOENT, "cannot find the program %s",
					 spec->command[0]);
		status = add_path(paths, program) ?: add_libraries(program, arena, paths);
	}
	return status < 0 ? error_no_memory(err) : 0;
}
