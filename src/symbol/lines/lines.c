#include "symbol/lines/lines.h"

#include <elfutils/libdwelf.h>
#include <libgen.h>

#include "symbol/kernel/kernel.h"
#include "symbol/locate/locate.h"

void lines_free(struct lines *lines)
{
	if (!lines)
		return;
	vec_for_each(unit, &lines->units)
		unit_free(*unit);
	vec_free(&lines->units);
	vec_free(&lines->unit_ranges);
	vec_free(&lines->locations);
	dwarf_end(lines->dwarf);
	dwarf_end(lines->alt_dwarf);
	elf_file_free(lines->alt_file);
	free(lines);
}
DEFINE_RELEASE(struct lines, lines_free)

int lines_add_ranges(struct ranges *ranges, Dwarf_Die *die, void *item, uint32_t rank)
{
	Dwarf_Addr base, start, end;
	int count = 0;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		/* Code that the linker discarded is left at address 0. */
		if (start == 0 || start >= end)
			continue;
		if (vec_push(ranges, (struct range){ start, end, item, rank }) < 0)
			return -ENOMEM;
		count++;
	}
	return count;
}

/* libdw's own index needs .debug_aranges, which clang does not write. */
static int index_units(struct lines *lines, struct arena *arena)
{
	Dwarf_CU *at = NULL;
	Dwarf_Die die;

	while (dwarf_get_units(lines->dwarf, at, &at, NULL, NULL, &die, NULL) == 0) {
		struct unit *unit = arena_alloc(arena, sizeof(*unit));

		if (!unit || vec_push(&lines->units, unit) < 0)
			return -ENOMEM;
		unit->die = die;
		if (die.addr && lines_add_ranges(&lines->unit_ranges, &die, unit, 0) < 0)
			return -ENOMEM;
	}
	ranges_sort(&lines->unit_ranges);
	ranges_link(&lines->unit_ranges);
	return 0;
}

bool lines_link_onward(Dwarf *dwarf)
{
	const char *link;
	const void *id;

	return dwelf_dwarf_gnu_debugaltlink(dwarf, &link, &id) > 0;
}

/* Left to itself, libdw would open whatever the link names, and not check it. */
static bool attach_alt_file(struct binary *binary, struct lines *lines)
{
	const char *link;
	const void *id_bytes;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(lines->dwarf, &link, &id_bytes);

	if (size <= 0)
		return true;

	struct build_id id = build_id_from(id_bytes, (size_t)size);

	lines->alt_file = locate_alt_file(binary, link, lines->directory, &id);
	if (!lines->alt_file)
		return false;
	lines->alt_dwarf = compressed_open_dwarf(lines->alt_file, &binary->arena, NULL);
	dwarf_setalt(lines->dwarf, lines->alt_dwarf);
	return lines->alt_dwarf && !lines_link_onward(lines->alt_dwarf);
}

/* As libdw finds it, when it looks for a .dwo file. */
static const char *directory_of(const struct elf_file *file, struct arena *arena)
{
	char way[32];

	snprintf(way, sizeof(way), "/proc/self/fd/%d", file->fd);

	auto_free char *path = realpath(way, NULL);

	return (path ? arena_string(arena, dirname(path)) : NULL) ?: "";
}

static enum trouble open_lines(struct binary *binary)
{
	struct elf_file *file = binary->file;

	if (!elf_file_debug_info(file))
		file = locate_debug_file(binary);
	if (!file || !elf_file_debug_info(file))
		return TROUBLE_NO_DEBUG_INFO;

	auto_release(lines_free) struct lines *lines = calloc(1, sizeof(*lines));

	if (!lines)
		return TROUBLE_DAMAGED_DEBUG_INFO;
	lines->file = file;
	lines->directory = directory_of(file, &binary->store->arena);
	lines->dwarf = compressed_open_dwarf(file, &binary->arena, &lines->locations);
	if (lines->dwarf && !attach_alt_file(binary, lines))
		return TROUBLE_NO_ALT_FILE;
	if (index_units(lines, &binary->store->arena) < 0 || !lines->units.len)
		return TROUBLE_DAMAGED_DEBUG_INFO;
	binary->lines = take_pointer(lines);
	return TROUBLE_NONE;
}

static const struct source_frame *look_up(struct binary *binary, uint64_t place)
{
	uint64_t address;

	if (!elf_file_address(binary->file, place, &address))
		return NULL;
	/* libdw maps the file, and would read the new contents, or fault past their end. */
	if (elf_file_changed(binary->lines->file)) {
		binary->lines_trouble = TROUBLE_REPLACED;
		return NULL;
	}

	struct unit *unit = ranges_find(&binary->lines->unit_ranges, address);

	return unit ? unit_frame(binary, unit, address) : NULL;
}

Dwarf *binary_dwarf(struct binary *binary)
{
	if (binary->kind != BINARY_FILE || !locate_file(binary))
		return NULL;
	if (!binary->lines_read) {
		binary->lines_read = true;
		binary->lines_trouble =
			elf_file_changed(binary->file) ? TROUBLE_REPLACED : open_lines(binary);
	}
	return binary->lines ? binary->lines->dwarf : NULL;
}

Dwarf *binary_dwarf_with_locations(struct binary *binary)
{
	Dwarf *dwarf = binary_dwarf(binary);

	if (dwarf && binary->lines->locations.len && !elf_file_changed(binary->lines->file))
		compressed_unpack_locations(&binary->lines->locations);
	return dwarf;
}

const struct source_frame *binary_source(struct binary *binary, uint64_t place)
{
	if (binary->kind == BINARY_KERNEL) {
		struct binary *image = kernel_image(binary, &place);

		if (!binary->kernel.image)
			binary->lines_trouble = TROUBLE_NO_KERNEL_IMAGE;
		binary = image;
	}
	if (!binary || !binary_dwarf(binary))
		return NULL;

	struct map_entry *known = map_find(&binary->frames, place);

	if (known)
		return known->pointer;

	const struct source_frame *frame = look_up(binary, place);

	known = map_put(&binary->frames, place);
	if (known)
		known->pointer = (void *)frame;
	binary->places_with_lines += frame != NULL;
	return frame;
}
