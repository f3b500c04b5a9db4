#include "symbol/kernel/kernel.h"

#include <signal.h>
#include <sys/utsname.h>

#include "base/text.h"
#include "host/files.h"
#include "symbol/locate/locate.h"
#include "symbol/tables.h"

bool kernel_is_running(const struct kernel_identity *identity)
{
	struct build_id running = identity->id.size ? build_id_of_kernel() : identity->id;
	struct utsname system;

	if (running.size)
		return build_id_equal(&running, &identity->id);
	return !identity->release ||
	       (uname(&system) == 0 && text_equal(system.release, identity->release));
}

/* Without a build id nothing would tell a stale image from the right one. */
static void find_image(struct binary *binary)
{
	struct kernel_state *kernel = &binary->kernel;
	struct kernel_identity identity = kernel->identity;
	struct utsname system;
	uint64_t linked_at;

	kernel->image_sought = true;
	if (!identity.id.size && kernel_is_running(&identity))
		identity.id = build_id_of_kernel();
	if (!identity.release && uname(&system) == 0)
		identity.release = system.release;
	if (!identity.id.size || !identity.anchor_address)
		return;

	auto_elf_file struct elf_file *file = locate_kernel_image(binary, &identity);

	if (!file || !elf_find_symbol(file, identity.anchor, &linked_at))
		return;
	kernel->image = symbols_file(binary->store, KERNEL_IMAGE_PATH, &identity.id, 0);
	kernel->shift = identity.anchor_address - linked_at;
	if (kernel->image && !kernel->image->file)
		kernel->image->file = take_pointer(file);
}

static int copy_image_functions(struct binary *binary)
{
	struct binary *image = binary->kernel.image;

	binary_function(image, 0);
	vec_for_each(range, &image->functions) {
		struct function copy =
			range->item ? *(struct function *)range->item : (struct function){ 0 };

		if (!copy.size || !elf_file_address(image->file, copy.start, &copy.start))
			continue;
		copy.start += binary->kernel.shift;
		if (table_add(binary, &binary->functions, copy, range->rank) < 0)
			return -ENOMEM;
	}
	return 0;
}

static void *read_list(void *context)
{
	struct binary *binary = context;

	kallsyms_read(binary, binary->kernel.list_fd);
	return NULL;
}

void binary_read_ahead(struct binary *binary)
{
	struct kernel_state *kernel = &binary->kernel;
	sigset_t all, given;

	if (binary->kind != BINARY_KERNEL || binary->functions_read || kernel->list_opened)
		return;
	kernel->list_opened = true;
	kernel->list_fd = kallsyms_open(binary);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &given);
	kernel->reading = pthread_create(&kernel->reader, NULL, read_list, binary) == 0;
	pthread_sigmask(SIG_SETMASK, &given, NULL);
	if (!kernel->reading)
		read_list(binary);
}

static void wait_for_reader(struct kernel_state *kernel)
{
	if (kernel->reading)
		pthread_join(kernel->reader, NULL);
	kernel->reading = false;
}

static void read_functions(struct binary *binary)
{
	struct kernel_state *kernel = &binary->kernel;

	if (binary->functions_read)
		return;
	binary->functions_read = true;
	if (!kernel->list_opened) {
		kernel->list_fd = kallsyms_open(binary);
		read_list(binary);
	}
	wait_for_reader(kernel);
	if (!binary->names_trouble)
		return;
	find_image(binary);
	if (kernel->image) {
		binary->names_trouble = TROUBLE_NONE;
		table_finish(binary, &binary->functions, copy_image_functions(binary));
	}
}

struct function *kernel_function(struct binary *binary, uint64_t place)
{
	read_functions(binary);
	return kallsyms_find(binary, place) ?: ranges_find(&binary->functions, place);
}

struct binary *kernel_image(struct binary *binary, uint64_t *place)
{
	struct kernel_state *kernel = &binary->kernel;

	/* The list says where the running kernel lies, if the recording does not. */
	if (kernel->list_opened || !kernel->identity.anchor_address)
		read_functions(binary);
	if (!kernel->image_sought)
		find_image(binary);
	return kernel->image &&
			       elf_file_offset(kernel->image->file, *place - kernel->shift, place) ?
		       kernel->image :
		       NULL;
}

const struct elf_file *kernel_memory(struct binary *binary)
{
	struct kernel_state *kernel = &binary->kernel;

	read_functions(binary);
	if (!kernel->memory_sought && !kernel->list.shift && !binary->store->options.kallsyms &&
	    !binary->store->pack.start && kernel_is_running(&kernel->identity))
		elf_file_adopt(host_open(HOST_PROC, "kcore"), &kernel->memory);
	kernel->memory_sought = true;
	return kernel->memory;
}

void kernel_free(struct binary *binary)
{
	binary->kernel.list.abandoned = true;
	wait_for_reader(&binary->kernel);
	kallsyms_free(&binary->kernel.list);
	elf_file_free(binary->kernel.memory);
}
