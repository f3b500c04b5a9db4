/* The size of a frame whose unwind rules speak only of its frame pointer. */
#include "base/cursor.h"
#include "isa/insn.h"
#include "symbol/cfi/cfi.h"

#define PROLOGUE_LIMIT 256

static bool starts_with(struct cursor *c, const char *bytes)
{
	size_t size = strlen(bytes);

	return cursor_left(c) >= size && memcmp(c->data + c->at, bytes, size) == 0 &&
	       cursor_take(c, size);
}

/* By how much the one instruction in @c lowers the stack pointer. */
static uint64_t stack_taken(struct cursor c)
{
	if (starts_with(&c, "\x48\x83\xec") || starts_with(&c, "\x48\x81\xec")) /* sub $N, %rsp */
		return cursor_unsigned(&c, cursor_left(&c));
	if (starts_with(&c, "\x48\x83\xc4\x80")) /* add $-128, %rsp */
		return 128;
	starts_with(&c, "\x41");
	return cursor_left(&c) == 1 && (cursor_u8(&c) & 0xf8) == 0x50 ? 8 : 0; /* push */
}

uint64_t cfi_frame_size(struct binary *binary, uint64_t place)
{
	const struct function *function = binary_function(binary, place);
	uint8_t code[PROLOGUE_LIMIT];
	size_t size = function ? binary_read_code(binary, function->start, code, sizeof(code)) : 0;
	bool has_frame = false;
	uint64_t taken = 0;
	struct insn insn;

	for (size_t at = 0; at < size && insn_decode(ISA_X86_64, code + at, size - at, 0, &insn);
	     at += insn.length) {
		struct cursor c = cursor_over(code + at, insn.length, 0);

		if (has_frame && (insn.flow == FLOW_CALL || function->start + at >= place))
			break;
		if (has_frame && (insn.flow == FLOW_JUMP || insn.flow == FLOW_STOP))
			break;
		taken += has_frame ? stack_taken(c) : 0;
		has_frame |= starts_with(&c, "\x48\x89\xe5"); /* mov %rsp, %rbp */
	}
	return taken;
}
