#include "symbol/elf/build_id.h"

#include <fcntl.h>

#include "base/cursor.h"
#include "base/file.h"
#include "host/files.h"
#include "symbol/elf/file.h"

struct build_id build_id_from(const void *bytes, size_t size)
{
	struct build_id id = { .size = (uint8_t)min_of(size, (size_t)BUILD_ID_LIMIT) };

	memcpy(id.bytes, bytes, id.size);
	return id;
}

static struct build_id id_of_descriptor(int fd)
{
	auto_elf_file struct elf_file *file = NULL;

	return elf_file_adopt(fd, &file) < 0 ? (struct build_id){ 0 } : file->id;
}

struct build_id build_id_of_file(const char *path)
{
	return id_of_descriptor(file_open_stored(AT_FDCWD, path, 0));
}

struct build_id build_id_of_vdso(void)
{
	return id_of_descriptor(elf_open_vdso());
}

/* The name and the contents of a note are each padded to four bytes. */
static const void *take_padded(struct cursor *c, uint64_t size)
{
	return cursor_take(c, (size + 3) & ~UINT64_C(3));
}

struct build_id build_id_of_kernel(void)
{
	auto_free char *notes = NULL;
	ssize_t length = host_read_all(&notes, HOST_SYS, "kernel/notes");
	struct cursor c = cursor_over(notes, length < 0 ? 0 : (size_t)length, 0);

	while (cursor_left(&c)) {
		uint32_t name_size = cursor_u32(&c);
		uint32_t size = cursor_u32(&c);
		uint32_t type = cursor_u32(&c);
		const void *name = take_padded(&c, name_size);
		const void *bytes = take_padded(&c, size);

		if (name && bytes && type == NT_GNU_BUILD_ID && name_size == sizeof(ELF_NOTE_GNU) &&
		    memcmp(name, ELF_NOTE_GNU, name_size) == 0)
			return build_id_from(bytes, size);
	}
	return (struct build_id){ 0 };
}

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}

struct build_id_text build_id_text(const struct build_id *id)
{
	struct build_id_text hex = { 0 };

	for (size_t i = 0; i < id->size && i < BUILD_ID_LIMIT; i++)
		snprintf(hex.text + 2 * i, 3, "%02x", id->bytes[i]);
	return hex;
}
