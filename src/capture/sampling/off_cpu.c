#include "capture/sampling/off_cpu.h"

#include <sys/syscall.h>
#include <zlib.h>

#include "base/clock.h"
#include "base/figure.h"
#include "capture/capture.h"
#include "capture/trace/detour.h"
#include "host/access.h"
#include "resolve/modules.h"

/* A long wait is given in parts, so that a recorder that is killed has most of it. */
#define LONGEST_PART_NS (400 * NS_PER_MS)
#define ATTEMPTS_AT_A_STACK 3

/* A thread that was blocked at the last look. */
struct sleeper {
	struct task_id id;
	struct wait wait;
	struct task_call call; /* all zeroes if it could not be read */
	struct VEC_OF(uint8_t) stack;
	uint64_t seen_ns;
	uint64_t waited_ns; /* that no sample has yet */
};

uint32_t off_cpu_key(const struct wait *wait)
{
	return (uint32_t)crc32(0, (const Bytef *)wait, sizeof(*wait));
}

static void encode_wait(struct encoder *out, const char *call, const char *object, uint32_t key)
{
	char raw[512];

	snprintf(raw, sizeof(raw) - sizeof(key), "%s%s%s", *call ? call : "unknown",
		 *object ? " " : "", object);

	size_t size = strlen(raw) + 1;

	memcpy(raw + size, &key, sizeof(key));
	encode_raw(out, raw, size + sizeof(key));
}

struct off_cpu_wait off_cpu_decode(const struct record *record)
{
	struct cursor c = cursor_over(record->sample.raw.bytes, record->sample.raw.size, 0);
	struct cursor raw = cursor_slice(&c, cursor_u32(&c));
	const char *text = cursor_string(&raw);

	return (struct off_cpu_wait){ text, cursor_u32(&raw) };
}

static const char *object_of(const struct wait *wait)
{
	if (wait->object[0])
		return wait->object;
	if (text_equal(wait->call, "futex"))
		return wait->kind == WAIT_JOIN ? "(join)" : "(condition)";
	if (wait->kind == WAIT_NETWORK || wait->kind == WAIT_OWN_SOCKET)
		return "(socket)";
	return wait->kind == WAIT_PIPE ? "(pipe)" : "";
}

static void add_sample(struct off_cpu *off_cpu, struct sleeper *sleeper)
{
	const struct task_call *call = &sleeper->call;
	struct encoder *out = off_cpu->out;
	struct record record = {
		.misc = PERF_RECORD_MISC_USER,
		.id = off_cpu->event->ids.at[0],
		.time = sleeper->seen_ns,
		.task = { sleeper->id.pid, sleeper->id.tid },
		.sample = { .ip = call->instruction,
			    .period = sleeper->waited_ns,
			    .address = call->number == SYS_futex ? call->arguments[0] : 0 },
	};

	if (!sleeper->waited_ns)
		return;

	size_t start = encode_sample_start(out, &off_cpu->event->attr, &record);

	encode_wait(out, sleeper->wait.call, object_of(&sleeper->wait),
		    off_cpu_key(&sleeper->wait));
	encode_registers(out, (uint64_t[]){ call->stack_pointer, call->instruction },
			 call->instruction ? 2 : 0);
	encode_stack(out, sleeper->stack.at, sleeper->stack.len);
	encode_end(out, start);
	off_cpu->waited_ns += sleeper->waited_ns;
	off_cpu->unplaced_ns += call->instruction ? 0 : sleeper->waited_ns;
	sleeper->waited_ns = 0;
}

/* The thread may wake at any moment, so the copy counts only if it is in the same call after. */
static bool copy_stack(struct sleeper *sleeper)
{
	uint8_t copy[OFF_CPU_STACK_SIZE];
	struct task_call before, after;

	if (task_read_call(sleeper->id, &before) < 0)
		return false;

	struct task_call shown = before;

	detour_look_past(sleeper->id, &shown.instruction, &shown.stack_pointer);

	size_t size = task_copy_memory(sleeper->id, shown.stack_pointer, copy, sizeof(copy));

	if (task_read_call(sleeper->id, &after) < 0 ||
	    memcmp(&before, &after, sizeof(after)) != 0 ||
	    vec_reserve(&sleeper->stack, size + 1) < 0)
		return false;
	memcpy(sleeper->stack.at, copy, size);
	sleeper->stack.len = size;
	sleeper->call = shown;
	return true;
}

static void start_wait(struct off_cpu *off_cpu, struct sleeper *sleeper, const struct wait *wait)
{
	struct task_stat stat;
	bool copied = false;

	add_sample(off_cpu, sleeper);
	for (int i = 0; i < ATTEMPTS_AT_A_STACK && !copied; i++)
		copied = copy_stack(sleeper);
	/* Of a wait that was over too soon, the last one on the same thing tells the place. */
	if (!copied && memcmp(wait, &sleeper->wait, sizeof(*wait)) != 0) {
		sleeper->call = (struct task_call){ 0 };
		sleeper->stack.len = 0;
	}
	sleeper->wait = *wait;
	if (off_cpu->known.attr && task_read_stat(sleeper->id, &stat) == 0)
		known_update(&off_cpu->known, sleeper->id, stat.name, sleeper->call.instruction,
			     clock_now_ns(), off_cpu->out);
}

static void see_blocked(void *context, struct task_id id, const struct wait *wait, double seconds,
			bool has_run)
{
	struct off_cpu *off_cpu = context;
	struct map_entry *entry = map_put(&off_cpu->sleepers, (uint64_t)id.tid);

	if (entry && !entry->pointer)
		entry->pointer = calloc(1, sizeof(struct sleeper));
	if (!entry || !entry->pointer) {
		off_cpu->out->failed = true;
		return;
	}

	struct sleeper *sleeper = entry->pointer;

	sleeper->id = id;
	if (has_run)
		start_wait(off_cpu, sleeper, wait);
	sleeper->seen_ns = clock_now_ns();
	sleeper->waited_ns += (uint64_t)(seconds * NS_PER_S);
	if (sleeper->waited_ns >= LONGEST_PART_NS)
		add_sample(off_cpu, sleeper);
}

static void free_sleeper(struct sleeper *sleeper)
{
	if (sleeper)
		vec_free(&sleeper->stack);
	free(sleeper);
}

void off_cpu_end_wait(struct off_cpu *off_cpu, pid_t tid)
{
	struct sleeper *sleeper = map_pointer(&off_cpu->sleepers, (uint64_t)tid);

	if (sleeper)
		add_sample(off_cpu, sleeper);
}

static void see_unblocked(void *context, struct task_id id, bool gone)
{
	struct off_cpu *off_cpu = context;

	off_cpu_end_wait(off_cpu, id.tid);
	if (!gone)
		return;
	free_sleeper(map_pointer(&off_cpu->sleepers, (uint64_t)id.tid));
	map_remove(&off_cpu->sleepers, (uint64_t)id.tid);
	known_forget(&off_cpu->known, id);
}

struct wait_observer off_cpu_observer(struct off_cpu *off_cpu)
{
	return (struct wait_observer){ see_blocked, see_unblocked, off_cpu };
}

void off_cpu_stop(struct off_cpu *off_cpu)
{
	map_for_each(entry, &off_cpu->sleepers)
		if (entry->pointer)
			add_sample(off_cpu, entry->pointer);
}

/* A file's variables lie above its code, so the last code below @address is the one to ask. */
static const char *name_variable(struct data_names *names, const struct maps *maps,
				 uint64_t address)
{
	const struct mapping *code = NULL;
	struct data_object object;
	struct data_field field;
	uint64_t linked;

	vec_for_each(mapping, maps)
		code = mapping->module && mapping->start <= address ? mapping : code;
	if (!code ||
	    !data_link_address(code->module->binary, code->place, code->end - code->start,
			       &linked) ||
	    !data_find_global(names, code->module->binary, address - code->start + linked, 0,
			      &object))
		return NULL;
	return data_find_field(names, &object, object.offset, &field) ? field.name : object.name;
}

bool off_cpu_name_lock(struct data_names *names, const struct record *record,
		       const struct maps *maps, struct encoder *raw)
{
	uint64_t address = record->sample.address;
	const char *name = address ? name_variable(names, maps, address) : NULL;

	raw->bytes.len = 0;
	if (name)
		encode_wait(raw, "futex", name, off_cpu_decode(record).key);
	return name != NULL;
}

void off_cpu_describe(const struct off_cpu *off_cpu, const struct timeline *timeline,
		      struct result *result)
{
	struct tacho_error why = { 0 };

	row_set_real(row_child(result_top(result), "sampling"), "off_cpu_seconds",
		     ns_to_seconds(off_cpu->waited_ns));
	if (!timeline->denied)
		return;
	access_explain_ptrace(timeline->denied, &why);
	result_note(result,
		    result_printf(result, "The stacks of %s of waiting are not known.",
				  figure_seconds(ns_to_seconds(off_cpu->unplaced_ns)).text),
		    why.message, why.remedy);
}

void off_cpu_free(struct off_cpu *off_cpu)
{
	map_for_each(entry, &off_cpu->sleepers)
		free_sleeper(entry->pointer);
	map_free(&off_cpu->sleepers);
	known_free(&off_cpu->known);
}
