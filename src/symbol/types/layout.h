/* What lies at an offset within a DWARF type. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

#define FIELD_PATH_SIZE 192

struct layout_field {
	/* As a program would reach it, such as ".slots[3].count", without libraries' insides. */
	char path[FIELD_PATH_SIZE];
	uint64_t offset; /* of what the path names */
	uint64_t size;
	uint64_t stride; /* of the innermost array on the path, or 0 */
	bool lock;
	bool atomic;	  /* of C++ or Rust */
	Dwarf_Die member; /* the last on the path; its addr is NULL if there is none */
	Dwarf_Die leaf;	  /* the type of the number or pointer that is there in the end */
	uint64_t leaf_offset;
};

/* False if @offset is outside @type. */
bool layout_find(Dwarf_Die *type, uint64_t offset, struct layout_field *field);

/* Moves from a library's box, such as Rust's ArcInner<T>, to the T in it that holds *@offset. */
void layout_unbox(Dwarf_Die *type, uint64_t *offset);

/* Names such as "__data" and "_M_i" are reserved to libraries. */
bool name_is_reserved(const char *name);

bool layout_has_array(Dwarf_Die *type);

/* The type of a variable or member, or what a pointer or array is of. False for void. */
bool type_of(Dwarf_Die *die, Dwarf_Die *type);

/* What @type points to. False if it is no pointer, or one to void. */
bool type_target(Dwarf_Die *type, Dwarf_Die *target);

/* 0 if it is not known. */
uint64_t type_size(Dwarf_Die *type);

/* The name of a struct or class of the program's own, and its keyword or "". NULL for any other. */
const char *type_record_name(Dwarf_Die *type, const char **keyword);

/* The name of a lock's type, or NULL. */
const char *type_lock_name(Dwarf_Die *type);
