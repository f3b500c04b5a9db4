#include "symbol/types/layout.h"

#include <ctype.h>
#include <dwarf.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/macros.h"
#include "base/text.h"

/* Damaged debug information may have a type that contains itself. */
#define DEPTH_LIMIT 64
#define VISIT_LIMIT 4096
#define DIMENSION_LIMIT 8

/* Of C, C++ and Rust. Each list ends in NULL. */
static const char *const lock_types[] = {
	"pthread_mutex_t",
	"pthread_rwlock_t",
	"pthread_spinlock_t",
	"mtx_t",
	"sem_t",
	"atomic_flag",
	"mutex",
	"recursive_mutex",
	"timed_mutex",
	"shared_mutex",
	"Mutex",
	"Mutex<*",
	"RwLock<*",
	NULL,
};

/* They only wrap a value, and programs do not name their members. */
static const char *const box_types[] = {
	"atomic<*",	  "__atomic*", "array<*",	"_Sp_*",	  "__aligned_*",
	"Atomic[UIBP]*",  "Atomic<*",  "Align[1-8]<*",	"UnsafeCell<*",	  "Cell<*",
	"ArcInner<*",	  "Arc<*",     "Box<*",		"NonNull<*",	  "Unique<*",
	"Vec<*",	  "RawVec*",   "MaybeUninit<*", "ManuallyDrop<*", "MaybeDangling<*",
	"{closure_env#*", NULL,
};

static bool name_is_among(const char *name, const char *const *patterns)
{
	for (; name && *patterns; patterns++)
		if (fnmatch(*patterns, name, 0) == 0)
			return true;
	return false;
}

bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	if (!dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type))
		return false;
	/* With -fdebug-types-section it may only stand in for one in a type unit. */
	dwarf_formref_die(dwarf_attr(type, DW_AT_signature, &attribute), type);
	return true;
}

static bool peel(Dwarf_Die *type, Dwarf_Die *plain)
{
	return dwarf_peel_type(type, plain) == 0;
}

static bool is_record(Dwarf_Die *plain)
{
	int tag = dwarf_tag(plain);

	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

bool type_target(Dwarf_Die *type, Dwarf_Die *target)
{
	Dwarf_Die plain;
	int tag = peel(type, &plain) ? dwarf_tag(&plain) : 0;

	return (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
		tag == DW_TAG_rvalue_reference_type) &&
	       type_of(&plain, target) && peel(target, &plain);
}

uint64_t type_size(Dwarf_Die *type)
{
	Dwarf_Word size;

	return dwarf_aggregate_size(type, &size) == 0 ? size : 0;
}

/* The first name among @patterns on the way through typedefs and qualifiers. */
static const char *alias_among(Dwarf_Die *type, const char *const *patterns)
{
	Dwarf_Die at = *type, plain;

	for (int depth = 0; depth < DEPTH_LIMIT && peel(type, &plain); depth++) {
		if (name_is_among(dwarf_diename(&at), patterns))
			return dwarf_diename(&at);
		if (at.addr == plain.addr || !type_of(&at, &at))
			break;
	}
	return NULL;
}

const char *type_lock_name(Dwarf_Die *type)
{
	return alias_among(type, lock_types);
}

const char *type_record_name(Dwarf_Die *type, const char **keyword)
{
	Dwarf_Die plain, unit;

	*keyword = "";
	if (!peel(type, &plain) || !is_record(&plain) || alias_among(type, box_types) ||
	    type_lock_name(type))
		return NULL;
	if (!dwarf_diename(&plain))
		return alias_among(type, (const char *const[]){ "*", NULL });

	int language = dwarf_srclang(dwarf_diecu(&plain, &unit, NULL, NULL));

	if (language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11)
		*keyword = dwarf_tag(&plain) == DW_TAG_union_type ? "union " : "struct ";
	return dwarf_diename(&plain);
}

static bool number_of(Dwarf_Die *die, unsigned int name, Dwarf_Word *number)
{
	Dwarf_Attribute attribute;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), number) == 0;
}

/* Where a data member or a base class starts. False for a record's other children. */
static bool member_start(Dwarf_Die *member, Dwarf_Word *start)
{
	int tag = dwarf_tag(member);

	*start = 0;
	if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
	    dwarf_hasattr(member, DW_AT_declaration))
		return false;
	if (number_of(member, DW_AT_data_bit_offset, start)) {
		*start /= 8;
		return true;
	}
	return !dwarf_hasattr(member, DW_AT_data_member_location) ||
	       number_of(member, DW_AT_data_member_location, start);
}

static bool is_array(Dwarf_Die *type)
{
	Dwarf_Die plain;

	return peel(type, &plain) && dwarf_tag(&plain) == DW_TAG_array_type;
}

/* Of members that overlap, as an empty base class does with the next, the larger is taken. */
static bool find_member(Dwarf_Die *record, uint64_t offset, Dwarf_Die *member, Dwarf_Die *type,
			uint64_t *start)
{
	uint64_t best = 0;
	Dwarf_Die child, child_type;
	Dwarf_Word at;

	for (int more = dwarf_child(record, &child); more == 0;
	     more = dwarf_siblingof(&child, &child)) {
		if (!member_start(&child, &at) || at > offset || !type_of(&child, &child_type))
			continue;

		bool bits = dwarf_hasattr(&child, DW_AT_data_bit_offset);
		uint64_t size = bits ? 1 : type_size(&child_type);

		if (!size && is_array(&child_type) && offset >= type_size(record))
			size = UINT64_MAX; /* a flexible array */
		if (offset - at < size && size > best) {
			best = size;
			*member = child;
			*type = child_type;
			*start = at;
		}
	}
	return best > 0;
}

/* A descent from the outermost type to the byte that is sought. */
struct descent {
	struct layout_field *field;
	Dwarf_Die type;
	uint64_t start; /* of @type */
	uint64_t sought;
};

static void PRINTF_LIKE(2, 3) extend_path(struct descent *descent, const char *format, ...)
{
	struct layout_field *field = descent->field;
	size_t length = strlen(field->path);
	va_list args;

	va_start(args, format);
	vsnprintf(field->path + length, sizeof(field->path) - length, format, args);
	va_end(args);
	field->offset = descent->start;
	field->size = type_size(&descent->type);
}

bool name_is_reserved(const char *name)
{
	return name[0] == '_' && (name[1] == '_' || isupper((unsigned char)name[1]));
}

/* Rust's "__0" is a tuple's "0". */
static const char *public_name(Dwarf_Die *member)
{
	const char *name = dwarf_diename(member);

	if (!name || !name_is_reserved(name))
		return name;
	return name[1] == '_' && isdigit((unsigned char)name[2]) ? name + 2 : NULL;
}

static bool enter_record(struct descent *descent, Dwarf_Die *record)
{
	bool boxed = name_is_among(dwarf_diename(record), box_types);
	Dwarf_Die member;
	uint64_t start;

	if (!find_member(record, descent->sought - descent->start, &member, &descent->type, &start))
		return false;
	descent->start += start;
	descent->field->atomic |= boxed && strcasestr(dwarf_diename(record), "atomic");
	if (!boxed && public_name(&member)) {
		extend_path(descent, ".%s", public_name(&member));
		descent->field->member = member;
	}
	return true;
}

static bool enter_array(struct descent *descent, Dwarf_Die *array)
{
	uint64_t counts[DIMENSION_LIMIT] = { 0 };
	size_t dimensions = 0;
	Dwarf_Word bound;
	Dwarf_Die range;

	if (!type_of(array, &descent->type))
		return false;
	for (int more = dwarf_child(array, &range); more == 0 && dimensions < DIMENSION_LIMIT;
	     more = dwarf_siblingof(&range, &range))
		counts[dimensions++] = number_of(&range, DW_AT_count, &bound)	    ? bound :
				       number_of(&range, DW_AT_upper_bound, &bound) ? bound + 1 :
										      0;
	for (size_t i = 0; i < dimensions; i++) {
		uint64_t stride = type_size(&descent->type);

		for (size_t inner = i + 1; inner < dimensions; inner++)
			stride *= counts[inner];
		if (!stride)
			return false;

		uint64_t index = (descent->sought - descent->start) / stride;

		descent->start += index * stride;
		descent->field->stride = stride;
		extend_path(descent, "[%" PRIu64 "]", index);
	}
	return true;
}

bool layout_find(Dwarf_Die *type, uint64_t offset, struct layout_field *field)
{
	struct descent descent = { field, *type, 0, offset };
	Dwarf_Die plain;
	bool deeper = true;

	*field = (struct layout_field){ .size = type_size(type) };
	for (int depth = 0; deeper && depth < DEPTH_LIMIT; depth++) {
		field->leaf = descent.type;
		field->leaf_offset = descent.start;
		field->lock = type_lock_name(&descent.type);
		if (field->lock || !peel(&descent.type, &plain))
			break;
		if (is_record(&plain))
			deeper = enter_record(&descent, &plain);
		else
			deeper = dwarf_tag(&plain) == DW_TAG_array_type &&
				 enter_array(&descent, &plain);
	}
	return offset - field->offset < field->size;
}

void layout_unbox(Dwarf_Die *type, uint64_t *offset)
{
	Dwarf_Die plain, member, inner;
	uint64_t start;

	for (int depth = 0; depth < DEPTH_LIMIT; depth++) {
		if (!peel(type, &plain) || !name_is_among(dwarf_diename(&plain), box_types) ||
		    !find_member(&plain, *offset, &member, &inner, &start))
			return;
		*type = inner;
		*offset -= start;
	}
}

// NOLINTNEXTLINE(misc-no-recursion): the visits are limited
static bool finds_array(Dwarf_Die *type, int *visits)
{
	Dwarf_Die plain, child, child_type;
	Dwarf_Word start;

	if (++*visits > VISIT_LIMIT || is_array(type))
		return true;
	if (type_lock_name(type) || !peel(type, &plain) || !is_record(&plain))
		return false;
	for (int more = dwarf_child(&plain, &child); more == 0;
	     more = dwarf_siblingof(&child, &child))
		if (member_start(&child, &start) && type_of(&child, &child_type) &&
		    finds_array(&child_type, visits))
			return true;
	return false;
}

bool layout_has_array(Dwarf_Die *type)
{
	int visits = 0;

	return finds_array(type, &visits);
}
