/* The kernel as a binary: its list of symbols (kallsyms.c), and its image (kernel.c). */
#pragma once

#include "symbol/binary.h"

bool kernel_is_running(const struct kernel_identity *identity);

/* The list that belongs to the recorded kernel. A descriptor; -ESRCH if it is another kernel. */
int kallsyms_open(struct binary *kernel);

/* Adds the functions of @fd, which it takes over. It touches nothing but @binary. */
int kallsyms_read(struct binary *binary, int fd);

/* Fills and finishes the table of functions, or waits for binary_read_ahead() to have done so. */
void kernel_read_functions(struct binary *binary);

/* The vmlinux file that holds the code at *@place, which becomes a place in that file; or NULL. */
struct binary *kernel_image(struct binary *binary, uint64_t *place);

/* /proc/kcore, if this is the running kernel and the user may read it; or NULL. */
const struct elf_file *kernel_memory(struct binary *binary);

void kernel_free(struct binary *binary);
