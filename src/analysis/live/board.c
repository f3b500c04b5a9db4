#include "analysis/live/board.h"

#include <math.h>

#include "base/clock.h"
#include "result/result.h"

/* procfs gives a CPU's time in hundredths of a second, which is too coarse to divide by below. */
#define SHORTEST_ESTIMATED_SECONDS 0.05

static const char *const level_names[] = { "machine", "socket", "core", "cgroup" };

int level_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(level_names); i++)
		if (text_equal(name, level_names[i]))
			return (int)i;
	return -EINVAL;
}

const char *level_name(enum level level)
{
	return level_names[level];
}

char *board_printable(const char *text)
{
	char *printable = malloc(3 * strlen(text) + 1), *to = printable;

	if (!printable)
		return NULL;
	for (const char *next = text; *text;) {
		uint32_t character = text_next_character(&next);

		for (; text < next; text++)
			if (character != '%' && text_is_printable(character))
				*to++ = *text;
			else
				to += sprintf(to, "%%%02X", (unsigned char)*text);
	}
	*to = '\0';
	return printable;
}

static void part_free(struct part *part)
{
	history_free(&part->history);
	free(part->name);
	free(part);
}
DEFINE_RELEASE(struct part, part_free)

static struct part *add_part(struct board *board, enum level level, const char *name)
{
	auto_release(part_free) struct part *part = calloc(1, sizeof(*part));

	if (!part || !(part->name = board_printable(name)) ||
	    history_open(&part->history, board->length, board->ticks) < 0 ||
	    vec_push(&board->parts, part) < 0)
		return NULL;
	part->level = level;
	return take_pointer(part);
}

int board_open(struct board *board, size_t length, uint64_t interval_ns)
{
	board->length = length;
	board->interval_ns = interval_ns;
	board->times = calloc(length, sizeof(*board->times));
	board->facts = result_new("serve");
	return board->times && board->facts && add_part(board, LEVEL_MACHINE, "") ? 0 : -ENOMEM;
}

void board_free(struct board *board)
{
	vec_for_each(part, &board->parts)
		part_free(*part);
	vec_free(&board->parts);
	map_free(&board->places);
	free(board->times);
	if (board->facts)
		result_free(board->facts);
}

static struct part *find_place(struct board *board, struct part *parent, struct cpu_place place)
{
	bool is_core = parent->level == LEVEL_SOCKET;
	uint64_t within = is_core ? hash_combine(place.die, place.core) : 0;
	struct map_entry *entry = map_put(&board->places, hash_combine(place.socket, within));
	char name[32];

	if (!entry || entry->pointer)
		return entry ? entry->pointer : NULL;
	if (place.die)
		snprintf(name, sizeof(name), "%d.%d", place.die, place.core);
	else
		snprintf(name, sizeof(name), "%d", is_core ? place.core : place.socket);

	struct part *part = add_part(board, is_core ? LEVEL_CORE : LEVEL_SOCKET, name);

	if (part) {
		part->parent = parent;
		part->socket = place.socket;
	}
	return entry->pointer = part;
}

struct part *board_socket(struct board *board, int socket)
{
	return find_place(board, board_machine(board), (struct cpu_place){ .socket = socket });
}

struct part *board_core(struct board *board, struct cpu_place place)
{
	struct part *socket = board_socket(board, place.socket);

	return socket ? find_place(board, socket, place) : NULL;
}

struct part *board_add_cgroup(struct board *board, const char *path)
{
	return add_part(board, LEVEL_CGROUP, path);
}

void board_remove_cgroup(struct board *board, struct part *cgroup)
{
	size_t kept = 0;

	vec_for_each(part, &board->parts)
		if (*part != cgroup)
			board->parts.at[kept++] = *part;
	board->parts.len = kept;
	part_free(cgroup);
}

void board_begin_tick(struct board *board)
{
	vec_for_each(each, &board->parts) {
		struct part *part = *each;

		part->latest = part->summed = (struct amounts){ 0 };
		part->point = (struct point){ 0 };
	}
}

/* Where a panel's quantity was counted, it meets the divisor of that same part of the machine. */
static void start_ratio(struct part *part, size_t index)
{
	const struct panel *panel = &panels[index];
	struct amount above = part->latest.of[panel->quantity];
	bool is_rate = panel->per == WALL_SECONDS;

	if (!above.present || (!is_rate && !part->summed.of[panel->per].present))
		return;
	for (struct part *whole = part; whole; whole = whole->parent) {
		amount_add(&whole->point.above[index], above);
		if (!is_rate)
			amount_add(&whole->point.below[index], part->summed.of[panel->per]);
	}
}

static void end_ratio(struct part *part, size_t index, double seconds)
{
	const struct panel *panel = &panels[index];
	struct amount above = part->point.above[index], below = part->point.below[index];
	struct value *value = &part->point.values[index];

	if (panel->per == WALL_SECONDS)
		below = amount_exactly(seconds);
	*value = (struct value){ .quality = QUALITY_NOT_COUNTED };
	if (!above.present || !(below.number > 0) ||
	    (panel->per == UNHALTED_SECONDS && below.quality == QUALITY_ESTIMATED &&
	     below.number < SHORTEST_ESTIMATED_SECONDS))
		return;
	value->number = panel->factor * above.number / below.number;
	value->quality = quality_worst(panel->quality, quality_worst(above.quality, below.quality));
}

void board_end_tick(struct board *board, double seconds)
{
	vec_for_each(each, &board->parts) {
		struct part *part = *each;

		for (size_t i = 0; i < QUANTITIES; i++) {
			amount_add(&part->total.of[i], part->latest.of[i]);
			for (struct part *whole = part; whole; whole = whole->parent)
				amount_add(&whole->summed.of[i], part->latest.of[i]);
		}
	}
	vec_for_each(part, &board->parts)
		for (size_t i = 0; i < PANELS; i++)
			start_ratio(*part, i);
	vec_for_each(part, &board->parts) {
		for (size_t i = 0; i < PANELS; i++)
			end_ratio(*part, i, seconds);
		history_add(&(*part)->history, (*part)->point.values);
	}
	board->times[board->ticks++ % board->length] = ns_to_seconds(clock_read_ns(CLOCK_REALTIME));
	board->seconds += seconds;
}
