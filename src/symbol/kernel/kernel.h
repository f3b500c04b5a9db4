/* The kernel as a binary: its list of symbols (kallsyms.c), and its image (kernel.c). */
#pragma once

#include "symbol/binary.h"

bool kernel_is_running(const struct kernel_identity *identity);

/* From the list, or failing that from the image. It waits for binary_read_ahead(). */
struct function *kernel_function(struct binary *binary, uint64_t place);

/* The vmlinux file that holds the code at *@place, which becomes a place in that file; or NULL. */
struct binary *kernel_image(struct binary *binary, uint64_t *place);

/* /proc/kcore, if this is the running kernel and the user may read it; or NULL. */
const struct elf_file *kernel_memory(struct binary *binary);

void kernel_free(struct binary *binary);
