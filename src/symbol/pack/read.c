#include <sys/mman.h>
#include <zstd.h>

#include "base/cursor.h"
#include "base/file.h"
#include "symbol/binary.h"
#include "symbol/elf/compressed.h"

#define BLOCK_SIZE (64 << 10)
#define INDEX_LIMIT (64 << 20)

/* Members are unpacked into memory. */
#define UNPACKED_LIMIT (UINT64_C(16) << 30)

DEFINE_RELEASE(ZSTD_DCtx, ZSTD_freeDCtx)

struct pack_name pack_name(const char *role, const char *key)
{
	struct pack_name name;

	snprintf(name.text, sizeof(name.text), "%s:%s", role, key);
	return name;
}

struct pack_name pack_name_for(const char *role, const struct binary *binary)
{
	struct build_id_text key = build_id_text(&binary->id);

	if (binary->kind == BINARY_JIT)
		snprintf(key.text, sizeof(key.text), "%d", binary->jit.pid);
	return pack_name(role,
			 key.text[0] || binary->kind == BINARY_KERNEL ? key.text : binary->path);
}

static bool read_index(struct pack *pack, uint64_t offset, size_t size)
{
	auto_free void *bytes = size > INDEX_LIMIT ? NULL : malloc(size + 1);
	uint64_t unclaimed = offset - pack->start, room = UNPACKED_LIMIT;

	if (!bytes || pread(pack->fd, bytes, size, (off_t)offset) != (ssize_t)size)
		return false;
	for (struct cursor c = cursor_over(bytes, size, offset); cursor_left(&c);) {
		struct pack_member member = { .offset = cursor_u64(&c) };

		member.stored_size = cursor_u64(&c);
		member.size = cursor_u64(&c);

		const char *name = cursor_string(&c);

		if (c.failure || member.offset > offset ||
		    member.stored_size > min_of(offset - member.offset, unclaimed) ||
		    member.size > room ||
		    !compressed_size_is_plausible(member.size, member.stored_size) ||
		    vec_push(&pack->members, member) < 0 ||
		    intern_bytes(&pack->names, name, strlen(name)) + 1 !=
			    (int64_t)pack->members.len)
			return false;
		unclaimed -= member.stored_size;
		room -= member.size;
	}
	return true;
}

void pack_adopt(struct pack *pack, int fd)
{
	auto_close int owned = fd;
	uint8_t footer[PACK_FOOTER_SIZE];
	off_t end = lseek(fd, -PACK_FOOTER_SIZE, SEEK_END);

	if (end < 0 || pread(fd, footer, sizeof(footer), end) != sizeof(footer))
		return;

	struct cursor c = cursor_over(footer, sizeof(footer), (uint64_t)end);
	uint64_t start = cursor_u64(&c);
	uint64_t index = cursor_u64(&c);

	if (memcmp(footer + c.at, PACK_MAGIC, cursor_left(&c)) != 0)
		return;
	pack->damaged = !start || start > index || index > (uint64_t)end;
	if (pack->damaged)
		return;
	pack->fd = take_fd(&owned);
	pack->start = start;
	pack->damaged = !read_index(pack, index, (uint64_t)end - index);
}

static bool unpack_member(const struct pack *pack, const struct pack_member *member, int fd)
{
	auto_release(ZSTD_freeDCtx) ZSTD_DCtx *context = ZSTD_createDCtx();
	uint8_t stored[BLOCK_SIZE], unpacked[BLOCK_SIZE];
	ZSTD_inBuffer in = { stored, 0, 0 };
	uint64_t taken = 0, given = 0;

	for (size_t wanted = 1; wanted;) {
		ZSTD_outBuffer out = { unpacked, sizeof(unpacked), 0 };

		if (in.pos == in.size && taken < member->stored_size) {
			in.pos = 0;
			in.size = min_of(sizeof(stored), member->stored_size - taken);
			if (pread(pack->fd, stored, in.size, (off_t)(member->offset + taken)) !=
			    (ssize_t)in.size)
				return false;
			taken += in.size;
		}

		bool has_input = in.pos < in.size;

		if (!context || ZSTD_isError(wanted = ZSTD_decompressStream(context, &out, &in)))
			return false;
		given += out.pos;
		if ((!has_input && !out.pos) || given > member->size ||
		    file_write_all(fd, unpacked, out.pos) < 0)
			return false;
	}
	return given == member->size;
}

int pack_open(struct pack *pack, const char *name)
{
	int64_t number = intern_find(&pack->names, name, strlen(name));

	if (number < 0)
		return -ENOENT;

	auto_close int fd = memfd_create("packed", MFD_CLOEXEC);

	if (fd < 0)
		return -errno;
	if (!unpack_member(pack, &pack->members.at[number], fd)) {
		pack->damaged = true;
		return -EBADMSG;
	}
	return lseek(fd, 0, SEEK_SET) < 0 ? -errno : take_fd(&fd);
}

void pack_free(struct pack *pack)
{
	if (pack->start)
		close(pack->fd);
	intern_free(&pack->names);
	vec_free(&pack->members);
}
