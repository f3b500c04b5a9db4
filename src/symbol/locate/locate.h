/* Finding a binary's files, and making sure that they are of the recorded build. */
#pragma once

#include "symbol/binary.h"

/* Takes @fd, or a negative errno, and keeps it as the binary's file if it is the right one. */
bool locate_try_file(struct binary *binary, int fd);

/* Each searches once, and gives NULL if it finds nothing. The binary owns the file. */
struct elf_file *locate_file(struct binary *binary);
struct elf_file *locate_debug_file(struct binary *binary);

/* The file that dwz made, which a debug file in @directory names by @link. The caller owns it. */
struct elf_file *locate_alt_file(struct binary *binary, const char *link, const char *directory,
				 const struct build_id *id);

/* The vmlinux of @identity, which has a build id. The caller owns it. */
struct elf_file *locate_kernel_image(struct binary *binary, const struct kernel_identity *identity);

/* Whether @path is in a directory that every machine fills with files of its own. */
bool locate_is_system_path(const char *path);
