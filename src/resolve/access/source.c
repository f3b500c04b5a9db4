#include "resolve/access/source.h"

#include "base/clock.h"
#include "base/text.h"
#include "event/event.h"
#include "host/machine.h"
#include "stream/spe/trace.h"

/* Taken for the time between samples where an event does not say. */
#define USUAL_INTERVAL_NS NS_PER_MS

#define ARM64_LINK 30

/* arm64 ignores the top byte of a user's address. */
#define ARM64_ADDRESS_BITS ((UINT64_C(1) << 56) - 1)

static enum access_origin origin_of(const struct recorded_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	uint64_t precise = PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;

	if (strstr(event->name, "arm_spe"))
		return ORIGIN_SPE;
	if ((attr->sample_type & precise) == precise &&
	    (attr->type == PERF_TYPE_RAW || attr->type >= PERF_TYPE_MAX))
		return strstr(event->name, "ibs_op") ? ORIGIN_IBS : ORIGIN_PEBS;
	/* A precise sample's address is not the one at which its registers were read. */
	if ((attr->sample_type & PERF_SAMPLE_REGS_USER) && attr_interrupts_in_time(attr))
		return ORIGIN_DECODED;
	return ORIGIN_NONE;
}

static void prefer(struct access_source *source, enum access_origin origin)
{
	if (origin <= source->origin)
		return;
	source->origin = origin;
	if (origin == ORIGIN_SPE)
		spe_sources_load(&source->spe_sources,
				 source->live ? machine_cpu().id : source->recording->cpu_id);
}

enum access_origin access_source_origin(struct access_source *source)
{
	while (source->uses.len < source->recording->events.len) {
		enum access_origin use = origin_of(&source->recording->events.at[source->uses.len]);

		if (vec_push(&source->uses, (uint8_t)use) < 0)
			break;
		prefer(source, use);
	}
	return source->origin;
}

static uint64_t interval_of(const struct perf_event_attr *attr)
{
	if (attr->freq && attr->sample_freq)
		return NS_PER_S / attr->sample_freq;
	return attr_is_clock(attr) ? attr->sample_period : USUAL_INTERVAL_NS;
}

/* A thread's clock stands while it is off its CPU, so samples on time mean that it was not. */
static int find_since(struct access_source *source, uint64_t interval, struct access *access)
{
	struct map_entry *last = map_put(&source->last_times, (uint32_t)access->thread->tid);

	if (!last)
		return -ENOMEM;
	if (access->time - last->number <= interval + interval / 2)
		access->since = last->number;
	last->number = access->time;
	return 0;
}

static struct access start_access(const struct sample *sample)
{
	const struct record *record = sample->record;

	return (struct access){
		.thread = sample->thread,
		.fields = record->fields & PERF_SAMPLE_CPU ? HAS_CPU : 0,
		.cpu = (uint32_t)record->cpu,
		.ip = record->sample.ip,
		.time = record->time,
		.since = record->time,
	};
}

static int deliver(struct access_source *source, struct access_site *site, struct access *access)
{
	access->site = site;
	access->size = site->insn ? site->insn->size : 0;
	site->accesses++;
	source->accesses++;
	source->fields |= access->fields;
	return source->sink.take(source->sink.context, access);
}

/* perf has its own numbers for x86's registers, and those of a 32-bit process are of no use. */
static struct registers read_registers(enum isa isa, struct span sampled, uint64_t mask)
{
	static const uint8_t x86_numbers[ISA_REGISTERS] = {
		0, 3, 2,  1,  4,  5,  6,  7,  [8 ... 15] = REGISTER_NONE,
		8, 9, 10, 11, 12, 13, 14, 15, [24 ... 31] = REGISTER_NONE,
	};
	struct cursor c = cursor_over(sampled.bytes, sampled.size, 0);
	struct registers registers = { 0 };

	if (cursor_u64(&c) != PERF_SAMPLE_REGS_ABI_64)
		return registers;
	for (uint32_t left = (uint32_t)mask; left; left &= left - 1) {
		int bit = __builtin_ctz(left);
		uint8_t number = isa == ISA_X86_64 ? x86_numbers[bit] : (uint8_t)bit;
		uint64_t value = cursor_u64(&c);

		if (number != REGISTER_NONE) {
			registers.value[number] = value;
			registers.known |= 1U << number;
		}
	}
	return registers;
}

/* An interrupt in code that could be decoded. */
struct moment {
	const struct sample *sample;
	const struct interruption *at;
	struct registers registers;
};

static bool evaluate(const struct moment *now, const struct operand *operand, uint64_t *address)
{
	return operand_address(operand, &now->registers,
			       now->sample->record->sample.ip - now->at->address, address);
}

/* Functions take turns at the same slots of a stack, but a global is one for all. */
static bool holder_key(const struct moment *now, const struct operand *holder, uint64_t *key)
{
	uint64_t address;

	if (!evaluate(now, holder, &address))
		return false;
	*key = hash_combine(hash_combine((uint32_t)now->sample->thread->pid, address),
			    holder->base == REGISTER_PC ? 0 : (uintptr_t)now->at->routine);
	return true;
}

static int learn_pointer(struct access_source *source, const struct moment *now)
{
	uint8_t number = now->at->loaded;
	uint64_t key;

	if (number >= ISA_REGISTERS || !(now->registers.known >> number & 1) ||
	    !holder_key(now, &now->at->holder, &key))
		return 0;
	return seen_pointers_add(&source->pointers, key, now->registers.value[number]);
}

static enum stall find_address(const struct access_source *source, const struct moment *now,
			       struct access *access)
{
	const struct recovered *data = &now->at->data;
	const struct insn *insn = now->at->site->insn;
	struct operand index = insn->operand;
	uint64_t key, pointer = 0;

	if (data->indirect && !(holder_key(now, &data->holder, &key) &&
				seen_pointers_find(&source->pointers, key, &pointer)))
		return STALL_OVERWRITTEN;
	if (!evaluate(now, &data->operand, &access->address))
		return STALL_FOUND;
	access->address += pointer - (uint64_t)insn->base_step;
	if (now->at->routine->isa == ISA_ARM64)
		access->address &= ARM64_ADDRESS_BITS;
	index.base = REGISTER_NONE;
	index.displacement = 0;
	evaluate(now, &index, &access->index);
	access->fields |= HAS_ADDRESS | HAS_INDEX;
	return STALL_FOUND;
}

/* From the sample's copy of the stack, or else from its call chain. */
static void find_callers(struct access_source *source, const struct sample *sample,
			 struct call_stack *stack)
{
	const struct record *record = sample->record;
	auto_vec struct chain chain = { 0 };

	stack->depth = 0;
	source->unwinder.recording = source->recording;
	if (record->sample.user_stack.size)
		unwind_sample(&source->unwinder, record, sample->thread->maps, stack);
	else if (chain_read(&chain, record, &source->recording->events.at[record->event].attr) == 0)
		for (; stack->depth < min_of(chain.len, (size_t)UNWIND_MAX_DEPTH); stack->depth++)
			stack->at[stack->depth] = chain.at[stack->depth].address;
}

/* The code that the access counts for. This sets its ip too. */
static struct access_site *find_site(struct access_source *source, const struct moment *now,
				     struct access *access)
{
	const struct sample *sample = now->sample;
	struct access_site *site = now->at->site;
	uint64_t place = sample_place(sample);
	struct call_stack stack;

	if (now->at->in_helper && site->op == MEMORY_ATOMIC)
		site = access_site_of_call(&source->sites, site,
					   place + (now->registers.value[ARM64_LINK] - access->ip) -
						   site->insn->length);
	access->ip -= place - site->place;
	/* Precise samples name the library's instruction, and so its cost must stay there. */
	if (!now->at->in_primitive || access_source_is_precise(source))
		return site;
	find_callers(source, sample, &stack);
	return access_site_of_caller(&source->sites, site, &stack, sample->thread->maps,
				     &access->ip);
}

/* With precise hardware at work too, these samples only say what each instruction costs. */
static int take_time(struct access_source *source, const struct sample *sample)
{
	const struct perf_event_attr *attr =
		&source->recording->events.at[sample->record->event].attr;
	struct access access = start_access(sample);
	bool wanted = !access_source_is_precise(source);

	if (sample->thread->tid == 0)
		return 0; /* an idle CPU */
	if (wanted && find_since(source, interval_of(attr), &access) < 0)
		return -ENOMEM;
	source->time.all++;
	source->time.parallel += source->last_time > access.since && access.since < access.time;
	source->last_time = access.time;
	if (record_in_kernel(sample->record)) {
		source->time.in_kernel++;
		return 0;
	}

	const struct interruption *at =
		interruption_at(&source->sites, sample->module, sample_place(sample));

	if (!at)
		return -ENOMEM;
	if (!at->decoded) {
		source->time.no_code++;
		return 0;
	}

	struct moment now = { sample, at,
			      read_registers(at->routine->isa,
					     sample->record->sample.user_registers,
					     attr->sample_regs_user) };
	bool has_site = at->site && at->site->insn;

	source->time
		.stalls[has_site && at->stall == STALL_FOUND ? find_address(source, &now, &access) :
							       at->stall]++;
	if (learn_pointer(source, &now) < 0)
		return -ENOMEM;
	if (!has_site)
		return 0;

	struct access_site *site = find_site(source, &now, &access);

	site->stalls++;
	access.op = site->op;
	return wanted ? deliver(source, site, &access) : 0;
}

static int take_precise(struct access_source *source, const struct sample *sample)
{
	const struct record *record = sample->record;
	const struct spe_operation *operation = spe_operation_of(record);
	struct access access = start_access(sample);

	if (operation ? !access_from_spe(operation, &source->spe_sources, &access) :
			!access_from_data_source(record, &access))
		return 0;

	/* The kernel's code is seldom readable, and its symbols are slow to list. */
	bool decodable = (record->misc & PERF_RECORD_MISC_EXACT_IP) && !record_in_kernel(record);
	struct access_site *site =
		access_site_at(&source->sites, sample->module,
			       sample->module ? sample_place(sample) : access.ip, decodable);

	/* Transfers between caches make overlap, and so the threads' times, needless. */
	if (!site ||
	    (!(source->fields & HAS_SNOOP) && find_since(source, USUAL_INTERVAL_NS, &access) < 0))
		return -ENOMEM;
	if (access.op == MEMORY_LOAD && site->op > MEMORY_STORE)
		access.op = site->op;
	return deliver(source, site, &access);
}

static int take_sample(void *context, const struct sample *sample)
{
	struct access_source *source = context;
	uint32_t event = sample->record->event;

	if (event >= source->uses.len)
		access_source_origin(source);
	if (event >= source->uses.len)
		return -ENOMEM;
	if (spe_operation_of(sample->record)) {
		prefer(source, ORIGIN_SPE);
		return take_precise(source, sample);
	}
	if (source->uses.at[event] == ORIGIN_DECODED)
		return take_time(source, sample);
	return source->uses.at[event] ? take_precise(source, sample) : 0;
}

struct sample_sink access_source_sink(struct access_source *source)
{
	return (struct sample_sink){ take_sample, source };
}

void access_source_free(struct access_source *source)
{
	vec_free(&source->uses);
	access_sites_free(&source->sites);
	seen_pointers_free(&source->pointers);
	unwinder_free(&source->unwinder);
	map_free(&source->last_times);
}
