/* What the fields of an x86-64 instruction mean. */
#include "isa/decoders.h"
#include "isa/x86/fields.h"

/* Registers by their numbers in the encoding. */
enum {
	ENCODED_RAX = 0,
	ENCODED_RSI = 6,
	ENCODED_RDI = 7
};

/* One-byte opcodes. */
enum {
	ADD_TO_RM = 0x01,
	ADD_TO_REG = 0x03,
	ADD_TO_RAX = 0x05,
	ARITHMETIC_END = 0x40,
	ARITHMETIC_IMMEDIATE = 0x80, /* to 0x83; the reg field says which, 0 for add */
	MOV_TO_RM = 0x89,
	MOV_TO_REG = 0x8b,
	LEA = 0x8d,
	NOP = 0x90,
	MOV_TO_RAX = 0xa1,
};

static uint8_t dwarf_number(uint8_t encoded)
{
	static const uint8_t first[] = { 0, 2, 1, 3, 7, 6, 4, 5 };

	return encoded < sizeof(first) ? first[encoded] : encoded;
}

static bool works_on_bytes(const struct x86_fields *f)
{
	return f->form->size == BYTE || (f->form->size == PAIR && !(f->opcode & 1));
}

static uint32_t register_bit(const struct x86_fields *f, uint8_t encoded)
{
	/* Without REX, the byte registers 4 to 7 are ah to bh. */
	return 1U << dwarf_number(works_on_bytes(f) && !f->rex ? encoded & 3 : encoded);
}

static bool is_repeated(const struct x86_fields *f)
{
	return (f->form->does & COUNTED) && (f->selector & (PF3 | PF2));
}

static uint32_t written_registers(const struct x86_fields *f)
{
	uint32_t does = f->form->does, written = f->form->changes | (is_repeated(f) ? RCX : 0);

	if ((does & (TO_RM | TO_OPCODE)) && !f->memory)
		written |= register_bit(f, f->rm);
	if (does & TO_REG)
		written |= register_bit(f, f->reg);
	if (does & TO_VVVV)
		written |= register_bit(f, f->vvvv);
	return written;
}

static uint16_t element_size(const struct x86_fields *f)
{
	if (f->form->does & HALVES)
		return 2;
	return (f->form->does & TINY ? 1 : 4) << f->w;
}

static uint16_t access_size(const struct x86_fields *f)
{
	uint16_t word = f->w ? 8 : f->narrow_operand ? 2 : 4, size = f->form->size;

	if (f->broadcast || size == BY_W)
		return element_size(f);
	switch (size) {
	case BYTE:
	case WORD:
	case PAIR:
		return works_on_bytes(f) ? 1 : word;
	case SLOT:
		return word == 2 ? 2 : 8;
	case FAR:
		return word + 2;
	case VECTOR ... EIGHTH:
		return f->vector_size >> (size - VECTOR);
	case PACKED:
		return f->selector == NP ? 8 : f->vector_size;
	case FLOATS:
		return f->selector == PF3 ? 4 : f->selector == PF2 ? 8 : f->vector_size;
	case DUPLICATE:
		return f->vector_size == 16 ? 8 : f->vector_size;
	default:
		return size;
	}
}

static void set_operand(struct insn *insn, const struct x86_fields *f)
{
	uint32_t does = f->form->does;
	uint8_t base = does & AT_RDI ? ENCODED_RDI : does & AT_RSI ? ENCODED_RSI : f->base;
	int64_t displacement = f->displacement;

	if (f->scheme == EVEX && f->short_displacement)
		displacement *= does & UNALIGNED ? element_size(f) : access_size(f);
	if (base == REGISTER_PC)
		displacement = (int64_t)(insn->address + insn->length + (uint64_t)displacement);
	insn->operand = (struct operand){
		.displacement = displacement,
		.base = dwarf_number(base),
		.index = does & GATHERS ? REGISTER_NONE : dwarf_number(f->index),
		.shift = f->shift,
	};
	/* No prefix moves a string's destination to another segment. */
	insn->opaque =
		(does & GATHERS) || f->narrow_address || (f->thread_segment && !(does & AT_RDI));
}

static void find_access(struct insn *insn, const struct x86_fields *f)
{
	uint32_t does = f->form->does;

	if (!(does & (READS | WRITES)) || !(f->memory || (does & (AT_RSI | AT_RDI))))
		return;
	set_operand(insn, f);
	insn->size = access_size(f);
	insn->repeats = is_repeated(f);
	if (f->lock || (does & LOCKED))
		insn->op = MEMORY_ATOMIC;
	else if (does & WRITES)
		insn->op = does & READS ? MEMORY_UPDATE : MEMORY_STORE;
	else
		insn->op = MEMORY_LOAD;
}

static bool has_immediate_arithmetic(const struct x86_fields *f)
{
	return f->map == MAP_ONE_BYTE && (f->opcode & ~3) == ARITHMETIC_IMMEDIATE;
}

static void set_sum(struct insn *insn, uint8_t to, uint8_t base, uint8_t index, int64_t constant)
{
	insn->result = dwarf_number(to);
	insn->operand = (struct operand){ constant, dwarf_number(base), dwarf_number(index) };
}

/* The 64-bit moves and additions by which compilers pass pointers around. */
static void find_result(struct insn *insn, const struct x86_fields *f)
{
	uint8_t to = f->form->does & TO_REG ? f->reg : f->rm, from = f->reg ^ f->rm ^ to;

	if (f->opcode == LEA)
		set_operand(insn, f);
	if (f->memory) {
		if (!insn->opaque && (f->opcode == LEA || f->opcode == MOV_TO_REG))
			insn->result = dwarf_number(to);
		else if (!insn->opaque && f->opcode == MOV_TO_RAX)
			insn->result = dwarf_number(ENCODED_RAX);
	} else if (f->opcode == MOV_TO_RM || f->opcode == MOV_TO_REG) {
		set_sum(insn, to, from, REGISTER_NONE, 0);
	} else if (f->opcode == ADD_TO_RM || f->opcode == ADD_TO_REG) {
		set_sum(insn, to, to, from, 0);
	} else if (f->opcode == ADD_TO_RAX) {
		set_sum(insn, ENCODED_RAX, ENCODED_RAX, REGISTER_NONE, f->immediate);
	} else if (has_immediate_arithmetic(f) && !works_on_bytes(f) && (f->reg & 7) == 0) {
		set_sum(insn, to, to, REGISTER_NONE, f->immediate);
	}
}

/* Arithmetic has several spellings, of which the registers decide one. */
static uint32_t operation_of(const struct x86_fields *f)
{
	uint32_t kind = f->opcode, variant = f->form->regs ? f->reg & 7 : 0;

	if (f->map == MAP_ONE_BYTE && f->opcode < ARITHMETIC_END)
		variant = f->opcode >> 3;
	if ((f->map == MAP_ONE_BYTE && f->opcode < ARITHMETIC_END) || has_immediate_arithmetic(f))
		kind = ARITHMETIC_IMMEDIATE;
	else if (f->form->does & TO_OPCODE)
		kind = f->form->first;
	if (f->map != MAP_ONE_BYTE && !f->form->regs)
		variant = (uint32_t)__builtin_ctz(f->selector);
	return (uint32_t)f->immediate << 16 | variant << 12 | (uint32_t)f->map << 8 | kind;
}

bool x86_decode(const uint8_t *bytes, size_t size, struct insn *insn)
{
	struct x86_fields f;

	if (!x86_split(bytes, size, &f))
		return false;
	insn->length = f.length;
	insn->operation = operation_of(&f);
	/* What would exchange rax with itself is nop, or pause. */
	if (f.map == MAP_ONE_BYTE && f.opcode == NOP &&
	    (f.rm == ENCODED_RAX || f.selector == PF3)) {
		insn->padding = f.selector != PF3;
		return true;
	}
	insn->flow = f.form->flow;
	insn->padding = f.form->does & PADS;
	insn->written = written_registers(&f);
	if (f.form->immediate == TO_NEAR || f.form->immediate == TO_FAR)
		insn->target = insn->address + insn->length + (uint64_t)f.immediate;
	find_access(insn, &f);
	if (f.map == MAP_ONE_BYTE && f.w)
		find_result(insn, &f);
	return !f.lock || (insn->op && (f.form->does & CHANGE) == CHANGE);
}
