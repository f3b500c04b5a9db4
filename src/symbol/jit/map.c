/* The functions that a JIT compiler lists in /tmp/perf-PID.map, as "start size name" in hex. */
#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"
#include "host/files.h"
#include "symbol/tables.h"

#define MAP_SIZE_LIMIT (1 << 30)
#define UNENDED_LINE_LIMIT (64 << 10)

/* The number by which @pid knows itself: the last of "NSpid: 4071 7". */
static long innermost_pid(pid_t pid)
{
	auto_free char *status = NULL;
	long innermost = pid;

	if (host_read_all(&status, HOST_TASKS, "%d/status", pid) < 0)
		return pid;

	const char *list = host_find_key(status, "NSpid");

	for (char *end; list && *list != '\n'; list = end) {
		long number = strtol(list, &end, 10);

		if (end == list)
			break;
		innermost = number;
	}
	return innermost;
}

/* Anyone can make a link of this name, and a pack would take in all that it leads to. */
static bool open_map(struct binary *binary)
{
	if (binary->jit.fd < 0)
		binary->jit.fd = file_open_stored(AT_FDCWD, binary->path, O_NOFOLLOW);
	if (binary->jit.fd < 0 && binary->jit.inner_path)
		binary->jit.fd = file_open_stored(AT_FDCWD, binary->jit.inner_path, O_NOFOLLOW);
	binary->store->has_jit_map |= binary->jit.fd >= 0;
	return binary->jit.fd >= 0;
}

void jit_attach(struct binary *binary, pid_t pid)
{
	binary->jit.pid = pid;
	binary->jit.fd = pack_open(&binary->store->pack, pack_name_for(PACK_JIT_MAP, binary).text);
	if (!binary->store->options.symfs[0])
		binary->jit.inner_path =
			arena_printf(&binary->store->arena, "/proc/%d/root/tmp/perf-%ld.map", pid,
				     innermost_pid(pid));
	open_map(binary);
}

static int add_line(struct binary *binary, char *line)
{
	char *size, *name;
	struct function function = { .start = strtoull(line, &size, 16) };

	function.size = strtoull(size, &name, 16);
	name += strspn(name, " \t");
	name[strcspn(name, "\r")] = '\0';
	if (!function.size || !name[0])
		return 0;
	function.linkage = arena_string(&binary->store->arena, name);
	if (!function.linkage)
		return -ENOMEM;
	/* Anything but a mangled name stays whole: "@" is no version in "node_modules/@babel". */
	if (name[0] != '_')
		function.name = function.linkage;
	/* Code that is compiled again into the same place replaces what was there. */
	return table_add(binary, &binary->functions, function, (uint32_t)binary->functions.len);
}

int jit_read_functions(struct binary *binary)
{
	auto_free char *text = NULL;

	binary->names_trouble = open_map(binary) ? TROUBLE_NONE : TROUBLE_NO_JIT_MAP;
	if (binary->names_trouble || lseek(binary->jit.fd, binary->jit.read_to, SEEK_SET) < 0)
		return 0;

	ssize_t length = file_read_all(binary->jit.fd, MAP_SIZE_LIMIT, &text);
	char *line = text;

	if (length < 0)
		return (int)length;
	/* A line without its end is still being written. */
	for (char *end; (end = memchr(line, '\n', (size_t)(text + length - line)));
	     line = end + 1) {
		*end = '\0';
		if (add_line(binary, line) < 0)
			return -ENOMEM;
	}
	/* Every unknown address would have it read again. */
	binary->jit.read_to += text + length - line > UNENDED_LINE_LIMIT ? length : line - text;
	return line > text;
}
