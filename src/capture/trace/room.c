#include "capture/trace/room.h"

#include <limits.h>
#include <stdio.h>

#include "base/file.h"
#include "base/map.h"
#include "capture/sampling/existing.h"
#include "host/files.h"
#include "symbol/elf/file.h"

/* A system call destroys rcx on x86-64. On arm64 it keeps x16 and x17, and only a wrapper's are
 * free. */
#ifdef __x86_64__
#define ANY_CALLER true
#else
#define ANY_CALLER false
#endif

struct layout {
	uint64_t vdso_end;
	bool on_own_stack;
	bool has_c_library, called_from_it;
	struct VEC_OF(const char *) others; /* the other files with code */
	uint64_t others_hash;
	bool incomplete;
};

static bool is_c_library(const char *path)
{
	const char *name = text_basename(path);

	return text_after(name, "libc.so") || text_after(name, "libc-2.") ||
	       text_after(name, "libpthread") || text_after(name, "ld-musl-");
}

static bool holds(const struct record_map *map, uint64_t address)
{
	return address - map->start < map->size;
}

/* A thread's control block is at the top of its stack; the first thread's is elsewhere. */
static bool is_own_stack(const struct stop *stop, const struct record_map *map)
{
	if (stop->id.tid == stop->id.pid)
		return text_equal(map->path, "[stack]");

	uint64_t block = stop_thread_pointer(stop);

	return holds(map, block) && block > stop->stack_pointer && !text_equal(map->path, "[heap]");
}

static void read_layout(char *maps, const struct stop *stop, size_t depth, struct layout *layout)
{
	const struct record_map *map;
	struct map_origin origin;

	for (struct record record; existing_next_map(&maps, true, &record, &origin);) {
		map = &record.map;
		if (holds(map, stop->stack_pointer))
			layout->on_own_stack =
				holds(map, stop->stack_pointer - depth) && is_own_stack(stop, map);
		if (record.misc & PERF_RECORD_MISC_MMAP_DATA)
			continue;
		if (text_equal(map->path, "[vdso]")) {
			layout->vdso_end = map->start + map->size;
		} else if (is_c_library(map->path)) {
			layout->has_c_library = true;
			layout->called_from_it |= holds(map, stop->instruction);
		} else if (origin.inode) {
			layout->others_hash = hash_u64(layout->others_hash + origin.inode);
			layout->incomplete |= vec_push(&layout->others, map->path) < 0;
		}
	}
}

/* True too if the file cannot be read. */
static bool imports_cancel(pid_t tid, const char *path)
{
	static const char name[] = "pthread_cancel";
	auto_elf_file struct elf_file *file = NULL;
	char inside[32 + PATH_MAX];

	snprintf(inside, sizeof(inside), "/proc/%d/root%s", tid, path);
	if (elf_file_adopt(file_open_regular(inside), &file) < 0)
		return true;

	const Elf_Data *names = elf_getdata(elf_file_section(file, ".dynstr", NULL), NULL);

	return !names || !names->d_buf || memmem(names->d_buf, names->d_size, name, sizeof(name));
}

static bool may_be_cancelled(const struct stop *stop, const struct layout *layout,
			     struct room_memory *memory)
{
	struct task_stat stat;

	if (task_read_stat(stop->id, &stat) == 0 && stat.threads == 1)
		return false;
	if (!layout->has_c_library || layout->incomplete)
		return true;
	if (memory->libraries != layout->others_hash) {
		*memory = (struct room_memory){ layout->others_hash };
		vec_for_each(path, &layout->others)
			memory->may_cancel =
				memory->may_cancel || imports_cancel(stop->id.tid, *path);
	}
	return memory->may_cancel;
}

uint64_t room_find(const struct stop *stop, size_t depth, struct room_memory *memory)
{
	auto_free char *maps = NULL;
	struct layout layout = { 0 };

	if (host_read_all(&maps, HOST_TASKS, "%d/task/%d/maps", stop->id.pid, stop->id.tid) < 0)
		return 0;
	read_layout(maps, stop, depth, &layout);

	bool safe = layout.on_own_stack && (ANY_CALLER || layout.called_from_it) &&
		    !may_be_cancelled(stop, &layout, memory);

	vec_free(&layout.others);
	return safe ? layout.vdso_end : 0;
}
