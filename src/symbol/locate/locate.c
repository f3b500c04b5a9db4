#include "symbol/locate/locate.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <limits.h>
#include <zlib.h>

#include "base/file.h"
#include "base/text.h"
#include "host/files.h"
#include "symbol/kernel/kernel.h"
#include "symbol/locate/debuginfod.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"

PRINTF_LIKE(1, 2) static int open_path(const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;

	va_start(args, format);
	int length = vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	return length < PATH_MAX ? file_open_stored(AT_FDCWD, path, 0) : -ENAMETOOLONG;
}

static int open_by_id(const char *root, const char *directory, const struct build_id *id,
		      const char *suffix)
{
	struct build_id_text hex = build_id_text(id);

	if (!root || !id->size)
		return -ENOENT;
	return open_path("%s%s/.build-id/%.2s/%s%s", root, directory, hex.text, hex.text + 2,
			 suffix);
}

static int fetch(const struct binary *binary, enum debuginfod_kind kind, const struct build_id *id)
{
	int fd =
		binary->store->options.debuginfod && id->size ? debuginfod_open(kind, id) : -ENOENT;

	binary->store->debuginfod_missing |= fd == -ELIBACC;
	return fd;
}

static int open_packed(const struct binary *binary, const char *role)
{
	return pack_open(&binary->store->pack, pack_name_for(role, binary).text);
}

/* Takes @fd over, and gives its file if that has this build id. */
static struct elf_file *with_id(int fd, const struct build_id *id)
{
	auto_elf_file struct elf_file *file = NULL;

	if (elf_file_adopt(fd, &file) < 0 || !build_id_equal(&file->id, id))
		return NULL;
	return take_pointer(file);
}

bool locate_try_file(struct binary *binary, int fd)
{
	auto_elf_file struct elf_file *file = NULL;

	binary->error = -elf_file_adopt(fd, &file);
	if (!file || (binary->id.size && !build_id_equal(&file->id, &binary->id)))
		return false;
	binary->file = take_pointer(file);
	return true;
}

void binary_expect_inode(struct binary *binary, uint64_t inode)
{
	binary->inode = binary->inode ?: inode;
}

bool locate_is_system_path(const char *path)
{
	return text_after(path, "/usr/") || text_after(path, "/lib") || text_after(path, "/bin/") ||
	       text_after(path, "/sbin/");
}

static bool may_be_another(const struct binary *binary)
{
	const struct symbols_options *options = &binary->store->options;
	struct stat here;

	if (options->symfs[0] || binary->id.size)
		return false;
	if (options->foreign || !options->doubtful)
		return options->foreign;
	if (!binary->inode)
		return locate_is_system_path(binary->path);
	return stat(binary->path, &here) == 0 && here.st_ino != binary->inode;
}

static enum trouble find_mapped_file(struct binary *binary)
{
	const struct symbols_options *options = &binary->store->options;
	const struct binary *kernel = binary->store->kernel;

	if (locate_try_file(binary, open_packed(binary, PACK_PROGRAM)))
		return TROUBLE_NONE;
	if (text_equal(binary->path, VDSO_PATH)) {
		if (!binary->id.size && kernel && !kernel_is_running(&kernel->kernel.identity))
			return TROUBLE_OTHER_VDSO;
		return locate_try_file(binary, elf_open_vdso()) ? TROUBLE_NONE : TROUBLE_OTHER_VDSO;
	}
	if (may_be_another(binary))
		return TROUBLE_FOREIGN;
	if (locate_try_file(binary, open_path("%s%s", options->symfs, binary->path)))
		return TROUBLE_NONE;
	return binary->error ? TROUBLE_UNREADABLE : TROUBLE_REPLACED;
}

static void list_containers(struct symbols *store)
{
	auto_vec struct ids pids = { 0 };
	auto_call(intern_free) struct intern seen = { 0 };
	char name[64];

	store->containers_listed = true;
	if (host_read_link(name, sizeof(name), HOST_TASKS, "self/ns/mnt") > 0)
		intern_string(&seen, name);
	host_list_ids(&pids, HOST_TASKS, ".");
	vec_for_each(pid, &pids) {
		size_t known = seen.items.len;

		if (host_read_link(name, sizeof(name), HOST_TASKS, "%d/ns/mnt", *pid) > 0 &&
		    intern_string(&seen, name) && seen.items.len > known &&
		    vec_push(&store->containers, *pid) < 0)
			return;
	}
}

/* The recorded process may have gone, but any container of the same image has its files. */
static struct elf_file *find_in_containers(struct binary *binary)
{
	struct symbols *store = binary->store;

	if (!binary->id.size || binary->path[0] != '/')
		return NULL;
	if (!store->containers_listed)
		list_containers(store);
	vec_for_each(pid, &store->containers) {
		struct elf_file *file =
			with_id(open_path("/proc/%d/root%s", *pid, binary->path), &binary->id);

		if (file) {
			binary->root = arena_printf(&store->arena, "/proc/%d/root", *pid);
			return file;
		}
	}
	return NULL;
}

/* perf record keeps a copy of each file with samples under ~/.debug. */
static struct elf_file *find_copy(const struct binary *binary)
{
	const struct build_id *id = &binary->id;
	const char *name = text_equal(binary->path, VDSO_PATH) ? "/vdso" : "/elf";

	return with_id(open_by_id(getenv("HOME"), "/.debug", id, name), id) ?:
		       with_id(fetch(binary, DEBUGINFOD_EXECUTABLE, id), id);
}

struct elf_file *locate_file(struct binary *binary)
{
	if (binary->file || binary->file_sought)
		return binary->file;
	binary->file_sought = true;

	enum trouble trouble = find_mapped_file(binary);

	if (!binary->file)
		binary->file = find_in_containers(binary) ?: find_copy(binary);
	if (!binary->file)
		binary->names_trouble = trouble;
	return binary->file;
}

static bool has_checksum(const struct elf_file *file, uint32_t checksum)
{
	unsigned char block[1 << 16];
	uLong sum = 0;
	ssize_t got;

	for (off_t at = 0; (got = pread(file->fd, block, sizeof(block), at)) > 0; at += got)
		sum = crc32(sum, block, (uInt)got);
	return sum == checksum;
}

/* Follows .gnu_debuglink to the three places where gdb looks. */
static struct elf_file *find_by_link(const struct binary *binary, const char *root)
{
	static const struct {
		const char *before, *after;
	} places[] = { { "", "" }, { "", "/.debug" }, { DEBUG_DIRECTORY, "" } };
	const struct elf_file *own = binary->file;
	GElf_Word checksum;
	const char *link = dwelf_elf_gnu_debuglink(own->elf, &checksum);
	int directory_length = (int)(text_basename(binary->path) - binary->path);

	for (size_t i = 0; link && i < ARRAY_SIZE(places); i++) {
		int fd = open_path("%s%s%.*s%s/%s", root, places[i].before, directory_length,
				   binary->path, places[i].after, link);
		auto_elf_file struct elf_file *file = with_id(fd, &own->id);

		/* A link may give the binary's own name. */
		if (!file || (file->status.st_ino == own->status.st_ino &&
			      file->status.st_dev == own->status.st_dev))
			continue;
		if (own->id.size || has_checksum(file, checksum))
			return take_pointer(file);
	}
	return NULL;
}

static struct elf_file *find_by_id(const struct binary *binary, const struct build_id *id)
{
	const char *roots[] = { binary->root, binary->store->options.symfs, "" };
	struct elf_file *file = NULL;

	for (size_t i = 0; !file && i < ARRAY_SIZE(roots); i++)
		file = with_id(open_by_id(roots[i], DEBUG_DIRECTORY, id, ".debug"), id);
	return file;
}

struct elf_file *locate_debug_file(struct binary *binary)
{
	if (binary->debug_file_sought || !locate_file(binary))
		return binary->debug_file;
	binary->debug_file_sought = true;

	const struct build_id *id = &binary->file->id;
	struct elf_file *file =
		with_id(open_packed(binary, PACK_DEBUG), id) ?: find_by_id(binary, id);

	file = file ?: find_by_link(binary, binary->root ?: binary->store->options.symfs);
	binary->debug_file = file ?: with_id(fetch(binary, DEBUGINFOD_DEBUG_FILE, id), id);
	return binary->debug_file;
}

struct elf_file *locate_alt_file(struct binary *binary, const char *link, const char *directory,
				 const struct build_id *id)
{
	const char *root = binary->root ?: binary->store->options.symfs;
	struct elf_file *file = with_id(open_packed(binary, PACK_SHARED_DEBUG), id);

	file = file ?: with_id(open_path("%s/%s", link[0] == '/' ? root : directory, link), id);
	file = file ?: find_by_id(binary, id);
	return file ?: with_id(fetch(binary, DEBUGINFOD_DEBUG_FILE, id), id);
}

struct elf_file *locate_kernel_image(struct binary *binary, const struct kernel_identity *identity)
{
	/* Around the release: Debian's, Fedora's, and those of a kernel built by hand. */
	static const struct {
		const char *before, *after;
	} places[] = {
		{ DEBUG_DIRECTORY "/boot/vmlinux-", "" },
		{ DEBUG_DIRECTORY "/lib/modules/", "/vmlinux" },
		{ "/lib/modules/", "/build/vmlinux" },
		{ "/boot/vmlinux-", "" },
	};
	const struct build_id *id = &identity->id;
	struct elf_file *file = find_by_id(binary, id);

	for (size_t i = 0; !file && identity->release && i < ARRAY_SIZE(places); i++)
		file = with_id(open_path("%s%s%s%s", binary->store->options.symfs, places[i].before,
					 identity->release, places[i].after),
			       id);
	return file ?: with_id(fetch(binary, DEBUGINFOD_DEBUG_FILE, id), id);
}
