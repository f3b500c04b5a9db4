#include "symbol/source/claim.h"

#include <fcntl.h>
#include <fnmatch.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "base/macros.h"
#include "base/text.h"

#define SOURCE_NAMES                                                                               \
	"*.@(c|h|cc|hh|[chitx]pp|[chit]xx|[ch]++|cppm|ixx|tcc|inc|inl|def|i|ii|s|asm|cu|cuh|cl|"   \
	"ispc|m|mm|rs|go|zig|d|f|for|f[0-9][0-9]|ad[abs]|pas|swift|nim|cr|odin|vala|hs|ml|jl|"     \
	"java|kt|cs|py|pyx|px[di]|xs|y|yy|l|ll|rl|re)"

static bool is_source_code(const char *path)
{
	/* The headers of the C++ library have no suffix. */
	return fnmatch(SOURCE_NAMES, text_basename(path), FNM_EXTMATCH | FNM_CASEFOLD) == 0 ||
	       strstr(path, "/include/");
}

/* The only group known of a user is that of the file which they made. */
static bool permits(const struct stat *file, const struct stat *theirs)
{
	mode_t wanted = S_ISDIR(file->st_mode) ? S_IXOTH : S_IROTH;

	return file->st_uid == theirs->st_uid ||
	       (file->st_mode & (file->st_gid == theirs->st_gid ? wanted << 3 : wanted));
}

struct walk {
	const struct stat *users[2]; /* a file of each, or NULL */
	bool shut_out[2];
};

static bool may_pass(struct walk *walk, int fd, bool is_source)
{
	struct stat about;

	if (fstat(fd, &about) < 0)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(walk->users); i++) {
		if (!walk->users[i])
			continue;
		walk->shut_out[i] |= !permits(&about, walk->users[i]);
		if (!S_ISDIR(about.st_mode) && about.st_uid != walk->users[i]->st_uid &&
		    (walk->shut_out[i] || !is_source))
			return false;
	}
	return true;
}

/* Follows no link in @real, so the file that is opened is the one that was checked. */
static int open_for(struct walk *walk, char *real)
{
	bool is_source = is_source_code(real);
	auto_close int at = open("/", O_PATH | O_CLOEXEC);
	char *rest = real + 1;

	for (char *name; at >= 0 && (name = strsep(&rest, "/"));) {
		auto_close int parent = take_fd(&at);

		at = rest ? openat(parent, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) :
			    file_open_stored(parent, name, O_NOFOLLOW);
		if (at >= 0 && !may_pass(walk, at, is_source))
			return -EPERM;
	}
	return at < 0 ? -ENOENT : take_fd(&at);
}

static const struct stat *if_foreign(const struct stat *file)
{
	return file && !file_owner_is_trusted(file->st_uid) ? file : NULL;
}

int source_open_claimed(const char *path, const struct source_claim *claim)
{
	struct walk walk = { { if_foreign(claim->debug_file), if_foreign(claim->recording) } };
	bool is_foreign = walk.users[0] || walk.users[1];

	if (!is_foreign && !claim->packed)
		return file_open_stored(AT_FDCWD, path, 0);

	auto_free char *real = realpath(path, NULL);

	if (!real)
		return -errno;
	return is_foreign || is_source_code(real) ? open_for(&walk, real) : -EPERM;
}
