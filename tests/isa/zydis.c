#include "zydis.h"

/* rax, rdx, rcx, rsi, rdi and r8 to r11. */
#define CALLER_SAVED 0x0f37

static uint8_t register_number(ZydisRegister name)
{
	static const uint8_t dwarf[] = { 0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15 };
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);

	if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15)
		return REGISTER_NONE;
	return dwarf[whole - ZYDIS_REGISTER_RAX];
}

/* REGISTER_NONE unless @operand is all 64 bits of a general register. */
static uint8_t whole_register(const ZydisDecodedOperand *operand)
{
	if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER || operand->size != 64)
		return REGISTER_NONE;
	return register_number(operand->reg.value);
}

static enum insn_flow flow_of(const ZydisDecodedInstruction *decoded)
{
	switch (decoded->meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		return FLOW_BRANCH;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return FLOW_JUMP;
	case ZYDIS_CATEGORY_CALL:
		return FLOW_CALL;
	case ZYDIS_CATEGORY_RET:
		return FLOW_STOP;
	default:
		return decoded->mnemonic == ZYDIS_MNEMONIC_UD2 ||
				       decoded->mnemonic == ZYDIS_MNEMONIC_HLT ?
			       FLOW_STOP :
			       FLOW_NEXT;
	}
}

static void set_operand(struct insn *insn, const ZydisDecodedInstruction *decoded,
			const ZydisDecodedOperandMem *memory)
{
	insn->operand = (struct operand){
		.displacement = memory->disp.value,
		.base = register_number(memory->base),
		.index = register_number(memory->index),
		.shift = memory->scale ? (uint8_t)__builtin_ctz(memory->scale) : 0,
	};
	if (memory->base == ZYDIS_REGISTER_RIP) {
		insn->operand.base = REGISTER_PC;
		insn->operand.displacement =
			(int64_t)(insn->address + insn->length + (uint64_t)memory->disp.value);
	}
	insn->opaque = memory->type == ZYDIS_MEMOP_TYPE_VSIB || decoded->address_width != 64 ||
		       memory->segment == ZYDIS_REGISTER_FS || memory->segment == ZYDIS_REGISTER_GS;
}

/* Of the two operands of a string move, the destination comes first and is kept. */
static void take_memory(struct insn *insn, const ZydisDecodedInstruction *decoded,
			const ZydisDecodedOperand *operand)
{
	bool reads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
	bool writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
	bool string = decoded->meta.category == ZYDIS_CATEGORY_STRINGOP;

	if (insn->op || insn->padding || !(reads || writes) ||
	    decoded->meta.category == ZYDIS_CATEGORY_PREFETCH ||
	    decoded->meta.category == ZYDIS_CATEGORY_PREFETCHWT1 ||
	    (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN && !string))
		return;
	set_operand(insn, decoded, &operand->mem);
	insn->size = operand->size / 8;
	insn->repeats =
		string && (decoded->attributes &
			   (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE));
	if ((decoded->attributes & ZYDIS_ATTRIB_HAS_LOCK) ||
	    decoded->mnemonic == ZYDIS_MNEMONIC_XCHG)
		insn->op = MEMORY_ATOMIC;
	else
		insn->op = !writes ? MEMORY_LOAD : reads ? MEMORY_UPDATE : MEMORY_STORE;
}

static void take_register(struct insn *insn, const ZydisDecodedOperand *operand)
{
	uint8_t number = register_number(operand->reg.value);

	if (number < ISA_REGISTERS && (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
		insn->written |= 1U << number;
}

/* The moves and additions by which compilers pass pointers around. */
static void find_result(struct insn *insn, const ZydisDecodedInstruction *decoded,
			const ZydisDecodedOperand *operands)
{
	uint8_t to = decoded->operand_count_visible == 2 ? whole_register(operands) : REGISTER_NONE;

	if (to == REGISTER_NONE)
		return;

	const ZydisDecodedOperand *from = &operands[1];
	uint8_t source = whole_register(from);
	bool moves = decoded->mnemonic == ZYDIS_MNEMONIC_MOV;
	bool adds = decoded->mnemonic == ZYDIS_MNEMONIC_ADD;

	if (decoded->mnemonic == ZYDIS_MNEMONIC_LEA) {
		set_operand(insn, decoded, &from->mem);
	} else if (moves && source != REGISTER_NONE) {
		insn->operand.base = source;
	} else if (adds && source != REGISTER_NONE) {
		insn->operand.base = to;
		insn->operand.index = source;
	} else if (adds && from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		insn->operand.base = to;
		insn->operand.displacement = from->imm.value.s;
	} else if (!moves || insn->op != MEMORY_LOAD) {
		return;
	}
	if (!insn->opaque)
		insn->result = to;
}

bool zydis_decode(const uint8_t *bytes, size_t size, uint64_t address, struct insn *insn,
		  ZydisDecodedInstruction *details)
{
	ZydisDecoder decoder;
	ZydisDecodedInstruction decoded;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	/* No CPU that runs Linux today has these: MPX's opcodes are no-ops again. */
	ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MPX, ZYAN_FALSE);
	ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_KNC, ZYAN_FALSE);
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded, operands)))
		return false;
	*details = decoded;
	*insn = (struct insn){
		.address = address,
		.length = decoded.length,
		.operand = { .base = REGISTER_NONE, .index = REGISTER_NONE },
		.result = REGISTER_NONE,
	};
	insn->flow = flow_of(&decoded);
	insn->padding = decoded.meta.category == ZYDIS_CATEGORY_NOP ||
			decoded.meta.category == ZYDIS_CATEGORY_WIDENOP;
	if (insn->flow == FLOW_CALL || decoded.mnemonic == ZYDIS_MNEMONIC_SYSCALL)
		insn->written = CALLER_SAVED;
	for (const ZydisDecodedOperand *operand = operands;
	     operand < operands + decoded.operand_count; operand++) {
		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
			take_memory(insn, &decoded, operand);
		else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative)
			insn->target = insn->address + insn->length + operand->imm.value.u;
		else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
			take_register(insn, operand);
	}
	find_result(insn, &decoded, operands);
	return true;
}
