#include <zstd.h>

#include "base/file.h"
#include "base/text.h"
#include "stream/encode.h"
#include "symbol/kernel/kernel.h"
#include "symbol/lines/lines.h"
#include "symbol/locate/locate.h"
#include "symbol/source/source.h"

#define BLOCK_SIZE (64 << 10)

DEFINE_RELEASE(ZSTD_CCtx, ZSTD_freeCCtx)

struct packer {
	int fd;
	uint64_t at;
	struct encoder index;
	struct intern names;
	struct table *listed;
	int status; /* the first failure */
};

static int compress_file(struct packer *packer, int source, struct pack_member *member)
{
	auto_release(ZSTD_freeCCtx) ZSTD_CCtx *context = ZSTD_createCCtx();
	uint8_t plain[BLOCK_SIZE], stored[BLOCK_SIZE];

	if (!context)
		return -ENOMEM;
	ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
	for (ssize_t got = 1; got; member->size += (uint64_t)got) {
		got = pread(source, plain, sizeof(plain), (off_t)member->size);
		if (got < 0)
			return -errno;

		ZSTD_inBuffer in = { plain, (size_t)got, 0 };

		for (size_t left = 1; got ? in.pos < in.size : left;) {
			ZSTD_outBuffer out = { stored, sizeof(stored), 0 };

			left = ZSTD_compressStream2(context, &out, &in,
						    got ? ZSTD_e_continue : ZSTD_e_end);

			int status = ZSTD_isError(left) ?
					     -ENOMEM :
					     file_write_all(packer->fd, stored, out.pos);

			if (status < 0)
				return status;
			member->stored_size += out.pos;
		}
	}
	return 0;
}

/* Leaves out a @source that could not be opened. */
static void add_member(struct packer *packer, const char *name, int source, const char *path)
{
	struct pack_member member = { .offset = packer->at };

	if (source < 0 || packer->status < 0 ||
	    intern_find(&packer->names, name, strlen(name)) >= 0)
		return;
	packer->status = intern_string(&packer->names, name) ?
				 compress_file(packer, source, &member) :
				 -ENOMEM;
	packer->at += member.stored_size;
	encode_u64(&packer->index, member.offset);
	encode_u64(&packer->index, member.stored_size);
	encode_u64(&packer->index, member.size);
	encode_bytes(&packer->index, name, strlen(name) + 1);

	struct row *row = table_add_row(packer->listed);
	char role[16];

	text_copy(role, strcspn(name, ":") + 1, name);
	row_set_text(row, "kind", role);
	row_set_text(row, "path", path);
	row_set_count(row, "bytes", member.size);
	row_set_count(row, "stored_bytes", member.stored_size);
}

static void add_elf(struct packer *packer, const char *role, const struct binary *binary,
		    const struct elf_file *file)
{
	if (file && !elf_file_changed(file))
		add_member(packer, pack_name_for(role, binary).text, file->fd, binary->path);
}

static void add_binary(struct packer *packer, struct binary *binary)
{
	if (!binary->functions_read)
		return;
	if (binary->kind == BINARY_JIT) {
		add_member(packer, pack_name_for(PACK_JIT_MAP, binary).text, binary->jit.fd,
			   binary->path);
	} else if (binary->kind == BINARY_KERNEL) {
		auto_close int list = binary->names_trouble ? -ENOENT : kallsyms_open(binary);

		add_member(packer, pack_name_for(PACK_KALLSYMS, binary).text, list, binary->path);
	} else {
		add_elf(packer, PACK_PROGRAM, binary, binary->file);
		add_elf(packer, PACK_DEBUG, binary, binary->debug_file);
		add_elf(packer, PACK_SHARED_DEBUG, binary,
			binary->lines ? binary->lines->alt_file : NULL);
	}
}

int symbols_write_pack(struct symbols *symbols, int fd, struct table *listed)
{
	off_t start = lseek(fd, 0, SEEK_END);
	struct packer packer = { fd, (uint64_t)start, .listed = listed };

	if (start < 0)
		return -errno;
	vec_for_each(binary, &symbols->binaries)
		add_binary(&packer, *binary);
	vec_for_each(path, &symbols->source_paths.items) {
		auto_close int source = map_find(&symbols->source_texts, (uintptr_t)path->bytes) ?
						source_open(symbols, path->bytes) :
						-ENOENT;

		add_member(&packer, pack_name(PACK_SOURCE, path->bytes).text, source, path->bytes);
	}
	encode_u64(&packer.index, (uint64_t)start);
	encode_u64(&packer.index, packer.at);
	encode_bytes(&packer.index, PACK_MAGIC, strlen(PACK_MAGIC));
	if (packer.status == 0)
		packer.status = packer.index.failed ? -ENOMEM :
						      file_write_all(fd, packer.index.bytes.at,
								     packer.index.bytes.len);
	encoder_free(&packer.index);
	intern_free(&packer.names);
	return packer.status;
}

uint64_t symbols_pack_offset(const struct symbols *symbols)
{
	return symbols->pack.start;
}
