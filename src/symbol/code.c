/* The bytes of a binary's code. */
#include "symbol/kernel/kernel.h"
#include "symbol/locate/locate.h"

/* The file that holds the code at *@place, which becomes an offset in it. */
static const struct elf_file *holder_of(struct binary *binary, uint64_t *place)
{
	if (binary->kind == BINARY_JIT)
		return NULL;
	if (binary->kind == BINARY_FILE)
		return locate_file(binary);

	/* Memory comes first, since the kernel patches itself as it boots. */
	const struct elf_file *memory = kernel_memory(binary);

	if (memory && elf_file_offset(memory, *place, place))
		return memory;

	const struct binary *image = kernel_image(binary, place);

	return image ? image->file : NULL;
}

size_t binary_read_code(struct binary *binary, uint64_t place, void *bytes, size_t size)
{
	const struct elf_file *file = holder_of(binary, &place);
	uint64_t address;

	if (!file || !elf_file_address(file, place, &address) ||
	    (binary->kind == BINARY_FILE && elf_file_changed(file)))
		return 0;

	ssize_t got = pread(file->fd, bytes, size, (off_t)place);

	return got < 0 ? 0 : (size_t)got;
}

unsigned int binary_machine(struct binary *binary, uint64_t place)
{
	const struct elf_file *file = holder_of(binary, &place);

	return file ? file->header.e_machine : EM_NONE;
}

uint64_t binary_address(struct binary *binary, uint64_t place)
{
	if (binary->kind == BINARY_FILE && locate_file(binary))
		elf_file_address(binary->file, place, &place);
	return place;
}

bool binary_place(struct binary *binary, uint64_t address, uint64_t *place)
{
	*place = address;
	return binary->kind != BINARY_FILE ||
	       (locate_file(binary) && elf_file_offset(binary->file, address, place));
}

void binary_add_code_note(const struct binary *binary, const char *summary, struct result *result)
{
	if (binary->kind == BINARY_JIT)
		result_note(result, summary, "generated code is gone when its process is",
			    "use the runtime's own option to print the code that it generates");
	else if (binary->kind == BINARY_KERNEL)
		result_note(result, summary,
			    "neither /proc/kcore nor a vmlinux file of this build can be read",
			    "run as root on the recorded machine, or install its kernel's debug "
			    "symbols");
	else
		result_note(result, summary, "the file was changed or cut short", "record again");
}
