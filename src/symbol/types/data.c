#include "symbol/types/data.h"

#include <dwarf.h>
#include <inttypes.h>

#include "base/text.h"
#include "symbol/locate/locate.h"
#include "symbol/types/pointers.h"

static const char *PRINTF_LIKE(2, 3) text_of(struct data_names *names, const char *format, ...)
{
	char text[2 * FIELD_PATH_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	return intern_string(&names->texts, text);
}

static struct globals *globals_of(struct data_names *names, struct binary *binary)
{
	struct map_entry *entry = binary && binary->kind == BINARY_FILE ?
					  map_put(&names->globals, (uintptr_t)binary) :
					  NULL;

	if (entry && !entry->pointer && (entry->pointer = malloc(sizeof(struct globals))))
		*(struct globals *)entry->pointer = (struct globals){ .binary = binary };
	return entry ? entry->pointer : NULL;
}

bool data_link_address(struct binary *binary, uint64_t place, uint64_t size, uint64_t *address)
{
	const struct elf_file *file = binary->kind == BINARY_FILE ? locate_file(binary) : NULL;

	if (!file)
		return false;
	vec_for_each(segment, &file->code) {
		*address = segment->p_vaddr - segment->p_offset + place;
		if (segment->p_offset < place + size &&
		    place < segment->p_offset + segment->p_filesz)
			return true;
	}
	return false;
}

uint64_t data_global_start(struct data_names *names, struct binary *binary, uint64_t address)
{
	struct globals *globals = globals_of(names, binary);
	struct global *global = globals ? globals_find_symbol(globals, address) : NULL;

	return global ? global->address : 0;
}

bool data_find_global(struct data_names *names, struct binary *binary, uint64_t address,
		      uint64_t code, struct data_object *object)
{
	struct globals *globals = globals_of(names, binary);
	struct global *global = globals ? globals_find(globals, address, code) : NULL;

	if (!global)
		return false;
	*object = (struct data_object){
		.name = text_of(names, "%s", global->name),
		.offset = address - global->address,
		.size = global->size,
		.variable = true,
		.offset_known = true,
		.declaration = global->variable,
	};
	object->stem = object->name;
	if (global->variable.addr && !type_of(&global->variable, &object->type))
		object->type.addr = NULL;
	return object->name;
}

/* Numbers and locks have no name of their own, so they take that of the pointer to them. */
static void name_after_pointer(struct data_names *names, struct pointee *pointee, bool indexed,
			       int64_t element, struct data_object *object)
{
	const char *lock = type_lock_name(&object->type);
	bool helpful = pointee_is_named(pointee);

	if (lock)
		object->name = text_of(names, "%s", lock);
	else if (helpful && (indexed || element))
		object->name = text_of(names, "%s[]", pointee->name);
	else if (helpful)
		object->name = text_of(names, "*%s", pointee->name);
	object->stem = object->name;
	if (!lock && helpful && !pointee->indexed && (indexed || element))
		object->stem = text_of(names, "%s[%" PRId64 "]", pointee->name, element);
}

/*
 * An argument may be a guard, or something else that only leads to the data. So it counts only if
 * it points to the start of a lock, or of an atomic with the size of the access.
 */
static bool find_pointee(struct globals *globals, const struct data_use *use,
			 struct pointee *pointee)
{
	const struct insn *insn = use->insn;
	struct layout_field field;

	if (!use->call)
		return pointee_of_operand(globals, use->routine, insn, use->index, use->address,
					  pointee);
	if (insn->operand.base >= ISA_REGISTERS || insn->operand.index != REGISTER_NONE ||
	    !pointee_of_argument(globals, use->routine, use->call, 0, pointee) ||
	    !layout_find(&pointee->type, (uint64_t)pointee->offset, &field) ||
	    field.leaf_offset != (uint64_t)pointee->offset)
		return false;
	pointee->offset += insn->operand.displacement;
	return field.lock ? (uint64_t)insn->operand.displacement < field.size :
			    field.atomic && field.size == insn->size && !insn->operand.displacement;
}

bool data_find_typed(struct data_names *names, const struct data_use *use,
		     struct data_object *object)
{
	struct globals *globals = globals_of(names, use->binary);
	struct pointee pointee;
	struct layout_field field;
	const char *keyword;

	if (!globals || !binary_dwarf_with_locations(use->binary) ||
	    !find_pointee(globals, use, &pointee))
		return false;

	int64_t size = (int64_t)type_size(&pointee.type), element = 0;
	bool indexed = use->insn->operand.index != REGISTER_NONE || pointee.indexed;

	if (size <= 0)
		return false;
	/*
	 * Past its end is a flexible array, the next element, or a larger object that is unknown.
	 */
	if (pointee.offset < 0 || !layout_find(&pointee.type, (uint64_t)pointee.offset, &field)) {
		if (pointee.variable || (!indexed && type_record_name(&pointee.type, &keyword)))
			return false;
		element = pointee.offset / size - (pointee.offset % size < 0);
	}
	*object = (struct data_object){
		.type = pointee.type,
		.offset = (uint64_t)(pointee.offset - element * size),
		.variable = pointee.variable,
		.offset_known = !pointee.indexed || !layout_has_array(&pointee.type),
	};
	layout_unbox(&object->type, &object->offset);
	object->size = max_of(type_size(&object->type), object->offset + 1);

	const char *record = type_record_name(&object->type, &keyword);

	if (record) {
		object->name = text_of(names, "%s%s", keyword, record);
		object->stem = text_of(names, "%s", record);
		object->variable = false;
	} else if (pointee.variable) {
		object->name = object->stem = text_of(names, "%s", pointee.name);
	} else {
		name_after_pointer(names, &pointee, indexed, element, object);
	}
	return object->name && object->stem;
}

/* dwarf_decl_file() would do this, but it fails an assertion on split DWARF. */
static void find_declaration(struct data_names *names, Dwarf_Die die, struct data_field *field)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word index;
	Dwarf_Die unit;
	int line;

	if (!die.addr || dwarf_decl_line(&die, &line) < 0 ||
	    dwarf_formudata(dwarf_attr_integrate(&die, DW_AT_decl_file, &attribute), &index) < 0 ||
	    !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL) < 0)
		return;

	const char *file = dwarf_filesrc(files, index, NULL, NULL);

	field->file = file ? intern_string(&names->texts, file) : NULL;
	field->line = (unsigned int)line;
}

bool data_find_field(struct data_names *names, const struct data_object *object, uint64_t offset,
		     struct data_field *field)
{
	struct layout_field found = { .size = object->size };
	Dwarf_Die type = object->type;

	if (!object->offset_known || (type.addr && !layout_find(&type, offset, &found)))
		return false;
	*field = (struct data_field){
		.name = text_of(names, "%s%s", object->stem, found.path),
		.offset = found.offset,
		.size = found.size,
		.stride = found.stride,
		.lock = found.lock,
	};
	if (!type.addr && object->size > sizeof(uint64_t)) {
		field->name = text_of(names, "%s+%" PRIu64, object->stem, offset);
		field->offset = offset;
		field->size = 0;
	}
	find_declaration(names, found.member.addr ? found.member : object->declaration, field);
	return field->name;
}

void data_names_free(struct data_names *names)
{
	map_for_each(entry, &names->globals) {
		if (entry->pointer)
			globals_free(entry->pointer);
		free(entry->pointer);
	}
	map_free(&names->globals);
	intern_free(&names->texts);
}
