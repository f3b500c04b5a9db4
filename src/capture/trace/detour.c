#include "capture/trace/detour.h"

#include <stddef.h>
#include <string.h>
#include <sys/ptrace.h>

#include "base/macros.h"

#define CODE_SIZE 64
#define RED_ZONE 128
#define SMALLEST_PAGE 4096

/* The code reads the members before @code, in this order. */
struct frame {
	uint64_t done;	       /* bytes */
	uint64_t arguments[3]; /* the second to the fourth, as the program gave them */
	uint64_t instruction, stack_pointer;
	uint64_t code;
	struct msghdr message;
	struct iovec pieces[DETOUR_PIECES];
} __attribute__((aligned(16)));

/* The errors from 100 up are a connection's, which reports them only once: they are passed on. */
#ifdef __x86_64__
#define CALL_SIZE 2
#define CODE                                                                                       \
	"syscall; pop %rcx; cmp $-100, %rax; jle 2f\n"                                             \
	"test %rax, %rax; js 1f; add %rax, %rcx; 1: mov %rcx, %rax\n"                              \
	"2: pop %rsi; pop %rdx; pop %r10; pop %rcx; pop %rsp; notrack jmp *%rcx\n"
#else
#define CALL_SIZE 4
/* The C library's wrappers keep nothing in x16 and x17, and "ret" needs no landing pad. */
#define CODE                                                                                       \
	"svc #0; ldp x17, x1, [sp]; add x16, x0, #99; tbnz x16, #63, 1f\n"                         \
	"bic x0, x0, x0, asr #63; add x0, x0, x17\n"                                               \
	"1: ldp x2, x3, [sp, #16]; ldp x17, x16, [sp, #32]; mov sp, x16; ret x17\n"
#endif

extern const uint64_t detour_code[CODE_SIZE / sizeof(uint64_t)];
__asm__(".pushsection .rodata; .balign 64; .globl detour_code; .hidden detour_code\n"
	"detour_code:\n" CODE ".balign 64, 0; .popsection");

static bool read_frame(struct task_id id, uint64_t instruction, uint64_t stack_pointer,
		       struct frame *frame)
{
	size_t size = offsetof(struct frame, message);

	return (instruction + CODE_SIZE) % SMALLEST_PAGE <= CALL_SIZE &&
	       task_copy_memory(id, stack_pointer, frame, size) == size &&
	       instruction - frame->code <= CALL_SIZE;
}

void detour_look_past(struct task_id id, uint64_t *instruction, uint64_t *stack_pointer)
{
	struct frame frame;

	if (!read_frame(id, *instruction, *stack_pointer, &frame))
		return;
	*instruction = frame.instruction;
	*stack_pointer = frame.stack_pointer;
}

/* The process gets a copy of the page for itself, as it does for a debugger's breakpoint. */
static bool place_code(struct task_id id, uint64_t room)
{
	static const uint8_t padding[2 * CODE_SIZE];
	uint8_t there[sizeof(padding)];

	if (task_read_memory(id, room - CODE_SIZE, there, sizeof(there)) < 0)
		return false;
	if (memcmp(there + CODE_SIZE, detour_code, CODE_SIZE) == 0)
		return true;
	if (memcmp(there, padding, sizeof(padding)) != 0)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(detour_code); i++)
		if (ptrace(PTRACE_POKETEXT, id.tid, room + i * sizeof(uint64_t), detour_code[i]) <
		    0)
			return false;
	return true;
}

/* There are two places, so that the frame of a detour that is itself cut short stays whole. */
static uint64_t place_frame(const struct frame *frame, uint64_t in_use)
{
	uint64_t first = (frame->stack_pointer - RED_ZONE - sizeof(*frame)) & ~UINT64_C(15);

	return first == in_use ? first - sizeof(*frame) : first;
}

bool detour_start(struct stop *stop, const struct remainder *rest, struct room_memory *memory)
{
	struct frame frame = { 0 };
	uint64_t arguments[ARRAY_SIZE(rest->arguments)];

	if (!read_frame(stop->id, stop->instruction, stop->stack_pointer, &frame)) {
		uint64_t end = room_find(stop, RED_ZONE + 3 * sizeof(frame), memory);

		frame = (struct frame){ .instruction = stop->instruction,
					.stack_pointer = stop->stack_pointer,
					.code = end - CODE_SIZE };
		memcpy(frame.arguments, stop->arguments + 1, sizeof(frame.arguments));
		if (!end || !place_code(stop->id, frame.code))
			return false;
	}

	uint64_t at = place_frame(&frame, stop->stack_pointer);
	uint64_t pieces = at + offsetof(struct frame, pieces);

	frame.done += (uint64_t)stop->result;
	frame.message = rest->message;
	frame.message.msg_iov = task_pointer(pieces);
	memcpy(frame.pieces, rest->pieces, sizeof(frame.pieces));
	memcpy(arguments, rest->arguments, sizeof(arguments));
	if (rest->piece_count)
		arguments[1] = rest->in_message ? at + offsetof(struct frame, message) : pieces;
	return task_write_memory(stop->id, at, &frame, sizeof(frame)) == 0 &&
	       stop_divert(stop, frame.code, at, arguments);
}
