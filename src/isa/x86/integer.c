/* The one-byte opcodes, and those after 0F that have nothing to do with vectors. */
#include "base/macros.h"
#include "isa/insn.h"
#include "isa/x86/form.h"

/* clang-format off */
#define ARITHMETIC(opcode)                                                                         \
	{ (opcode), (opcode) + 1, 0, PAIR, CHANGE },                                               \
	{ (opcode) + 2, (opcode) + 3, 0, PAIR, LOAD },                                             \
	{ (opcode) + 4, (opcode) + 5, 0, PAIR, BARE, I_PAIR, .changes = RAX }
/* clang-format on */

#define STRING (BARE | COUNTED)

static const struct x86_form one_byte[] = {
	ARITHMETIC(0x00), /* add */
	ARITHMETIC(0x08), /* or */
	ARITHMETIC(0x10), /* adc */
	ARITHMETIC(0x18), /* sbb */
	ARITHMETIC(0x20), /* and */
	ARITHMETIC(0x28), /* sub */
	ARITHMETIC(0x30), /* xor */

	/* cmp */
	{ 0x38, 0x3b, 0, PAIR, READS },
	{ 0x3c, 0x3d, 0, PAIR, BARE, I_PAIR },
	/* push, pop, movsxd, imul, ins, outs, jcc */
	{ 0x50, 0x57, 0, SLOT, BARE, .changes = RSP },
	{ 0x58, 0x5f, 0, SLOT, BARE | TO_OPCODE, .changes = RSP },
	{ 0x63, 0x63, 0, 4, LOAD },
	{ 0x68, 0x68, 0, SLOT, BARE, I_WORD, .changes = RSP },
	{ 0x69, 0x69, 0, WORD, LOAD, I_WORD },
	{ 0x6a, 0x6a, 0, SLOT, BARE, I8, .changes = RSP },
	{ 0x6b, 0x6b, 0, WORD, LOAD, I8 },
	{ 0x6c, 0x6d, 0, 0, STRING, .changes = RDI },
	{ 0x6e, 0x6f, 0, 0, STRING, .changes = RSI },
	{ 0x70, 0x7f, 0, 0, BARE, TO_NEAR, FLOW_BRANCH },
	/* arithmetic and cmp with an immediate */
	{ 0x80, 0x81, 0, PAIR, CHANGE, I_PAIR, REGS(0, 6) },
	{ 0x80, 0x81, 0, PAIR, READS, I_PAIR, REG(7) },
	{ 0x83, 0x83, 0, WORD, CHANGE, I8, REGS(0, 6) },
	{ 0x83, 0x83, 0, WORD, READS, I8, REG(7) },
	/* test, xchg, mov, lea, pop */
	{ 0x84, 0x85, 0, PAIR, READS },
	{ 0x86, 0x87, 0, PAIR, CHANGE | TO_REG | LOCKED },
	{ 0x88, 0x89, 0, PAIR, SET },
	{ 0x8a, 0x8b, 0, PAIR, LOAD },
	{ 0x8c, 0x8c, 0, 2, SET, REGS(0, 5) },
	{ 0x8d, 0x8d, IN_MEMORY, WORD, TO_REG },
	{ 0x8e, 0x8e, 0, 2, READS, REGS(0, 5) },
	{ 0x8f, 0x8f, 0, SLOT, SET, REG(0), .changes = RSP },
	/* xchg with rax, cbw, cwd, fwait, pushf, popf, sahf, lahf */
	{ 0x90, 0x97, 0, WORD, BARE | TO_OPCODE, .changes = RAX },
	{ 0x98, 0x98, 0, 0, BARE, .changes = RAX },
	{ 0x99, 0x99, 0, 0, BARE, .changes = RDX },
	{ 0x9b, 0x9b, 0, 0, BARE },
	{ 0x9c, 0x9d, 0, 0, BARE, .changes = RSP },
	{ 0x9e, 0x9e, 0, 0, BARE },
	{ 0x9f, 0x9f, 0, 0, BARE, .changes = RAX },
	/* movabs, movs, cmps, test, stos, lods, scas */
	{ 0xa0, 0xa1, 0, PAIR, BARE | READS, I_ADDRESS, .changes = RAX },
	{ 0xa2, 0xa3, 0, PAIR, BARE | WRITES, I_ADDRESS },
	{ 0xa4, 0xa5, 0, PAIR, STRING | WRITES | AT_RDI, .changes = RSI | RDI },
	{ 0xa6, 0xa7, 0, PAIR, STRING | READS | AT_RSI, .changes = RSI | RDI },
	{ 0xa8, 0xa9, 0, PAIR, BARE, I_PAIR },
	{ 0xaa, 0xab, 0, PAIR, STRING | WRITES | AT_RDI, .changes = RDI },
	{ 0xac, 0xad, 0, PAIR, STRING | READS | AT_RSI, .changes = RAX | RSI },
	{ 0xae, 0xaf, 0, PAIR, STRING | READS | AT_RDI, .changes = RDI },
	/* mov of an immediate, shifts, ret, xabort, xbegin */
	{ 0xb0, 0xb7, 0, BYTE, BARE | TO_OPCODE, I8 },
	{ 0xb8, 0xbf, 0, WORD, BARE | TO_OPCODE, I_FULL },
	{ 0xc0, 0xc1, 0, PAIR, CHANGE, I8, REGS(0, 7) },
	{ 0xc2, 0xc2, 0, 0, BARE, I16, FLOW_STOP, .changes = RSP },
	{ 0xc3, 0xc3, 0, 0, BARE, 0, FLOW_STOP, .changes = RSP },
	{ 0xc6, 0xc7, 0, PAIR, SET, I_PAIR, REG(0) },
	{ 0xc6, 0xc6, 0, 0, 0, I8, FLOW_JUMP, .modrm = 0xf8, .changes = RAX },
	{ 0xc7, 0xc7, 0, 0, 0, TO_FAR, FLOW_BRANCH, .modrm = 0xf8, .changes = RAX },
	/* enter, leave, far returns, int, iret, shifts, xlat */
	{ 0xc8, 0xc8, 0, 0, BARE, I24, .changes = RSP | RBP },
	{ 0xc9, 0xc9, 0, 0, BARE, .changes = RSP | RBP },
	{ 0xca, 0xca, 0, 0, BARE, I16, FLOW_STOP, .changes = RSP },
	{ 0xcb, 0xcb, 0, 0, BARE, 0, FLOW_STOP, .changes = RSP },
	{ 0xcc, 0xcc, 0, 0, BARE },
	{ 0xcd, 0xcd, 0, 0, BARE, I8 },
	{ 0xcf, 0xcf, 0, 0, BARE, 0, FLOW_STOP, .changes = RSP },
	{ 0xd0, 0xd3, 0, PAIR, CHANGE, REGS(0, 7) },
	{ 0xd7, 0xd7, 0, 0, BARE, .changes = RAX },
	/* x87 among its registers, where only fnstsw reaches a general one */
	{ 0xdf, 0xdf, .modrm = 0xe0, .changes = RAX },
	{ 0xd8, 0xdf, IN_REGISTER },
	/* x87 with memory */
	{ 0xd8, 0xd8, 0, 4, READS },
	{ 0xd9, 0xd9, 0, 4, READS, REG(0) },
	{ 0xd9, 0xd9, 0, 4, WRITES, REGS(2, 3) },
	{ 0xd9, 0xd9, 0, 28, READS, REG(4) },
	{ 0xd9, 0xd9, 0, 2, READS, REG(5) },
	{ 0xd9, 0xd9, 0, 28, WRITES, REG(6) },
	{ 0xd9, 0xd9, 0, 2, WRITES, REG(7) },
	{ 0xda, 0xda, 0, 4, READS },
	{ 0xdb, 0xdb, 0, 4, READS, REG(0) },
	{ 0xdb, 0xdb, 0, 4, WRITES, REGS(1, 3) },
	{ 0xdb, 0xdb, 0, 10, READS, REG(5) },
	{ 0xdb, 0xdb, 0, 10, WRITES, REG(7) },
	{ 0xdc, 0xdc, 0, 8, READS },
	{ 0xdd, 0xdd, 0, 8, READS, REG(0) },
	{ 0xdd, 0xdd, 0, 8, WRITES, REGS(1, 3) },
	{ 0xdd, 0xdd, 0, 108, READS, REG(4) },
	{ 0xdd, 0xdd, 0, 108, WRITES, REG(6) },
	{ 0xdd, 0xdd, 0, 2, WRITES, REG(7) },
	{ 0xde, 0xde, 0, 2, READS },
	{ 0xdf, 0xdf, 0, 2, READS, REG(0) },
	{ 0xdf, 0xdf, 0, 2, WRITES, REGS(1, 3) },
	{ 0xdf, 0xdf, 0, 10, READS, REG(4) },
	{ 0xdf, 0xdf, 0, 8, READS, REG(5) },
	{ 0xdf, 0xdf, 0, 10, WRITES, REG(6) },
	{ 0xdf, 0xdf, 0, 8, WRITES, REG(7) },
	/* loop, jrcxz, in, out, call, jmp, in, out */
	{ 0xe0, 0xe2, 0, 0, BARE, TO_NEAR, FLOW_BRANCH, .changes = RCX },
	{ 0xe3, 0xe3, 0, 0, BARE, TO_NEAR, FLOW_BRANCH },
	{ 0xe4, 0xe5, 0, 0, BARE, I8, .changes = RAX },
	{ 0xe6, 0xe7, 0, 0, BARE, I8 },
	{ 0xe8, 0xe8, 0, 0, BARE, TO_FAR, FLOW_CALL, .changes = CALLER_SAVED | RSP },
	{ 0xe9, 0xe9, 0, 0, BARE, TO_FAR, FLOW_JUMP },
	{ 0xeb, 0xeb, 0, 0, BARE, TO_NEAR, FLOW_JUMP },
	{ 0xec, 0xed, 0, 0, BARE, .changes = RAX },
	{ 0xee, 0xef, 0, 0, BARE },
	/* int1, hlt, cmc, test, not, neg, mul, div, flags */
	{ 0xf1, 0xf1, 0, 0, BARE },
	{ 0xf4, 0xf4, 0, 0, BARE, 0, FLOW_STOP },
	{ 0xf5, 0xf5, 0, 0, BARE },
	{ 0xf6, 0xf7, 0, PAIR, READS, I_PAIR, REGS(0, 1) },
	{ 0xf6, 0xf7, 0, PAIR, CHANGE, REGS(2, 3) },
	{ 0xf6, 0xf6, 0, BYTE, READS, REGS(4, 7), .changes = RAX },
	{ 0xf7, 0xf7, 0, WORD, READS, REGS(4, 7), .changes = RAX | RDX },
	{ 0xf8, 0xfd, 0, 0, BARE },
	/* inc, dec, call, jmp, push */
	{ 0xfe, 0xff, 0, PAIR, CHANGE, REGS(0, 1) },
	{ 0xff, 0xff, 0, 8, READS, 0, FLOW_CALL, REG(2), .changes = CALLER_SAVED | RSP },
	{ 0xff, 0xff, IN_MEMORY, FAR, READS, 0, FLOW_CALL, REG(3), .changes = CALLER_SAVED | RSP },
	{ 0xff, 0xff, 0, 8, READS, 0, FLOW_JUMP, REG(4) },
	{ 0xff, 0xff, IN_MEMORY, FAR, READS, 0, FLOW_JUMP, REG(5) },
	{ 0xff, 0xff, 0, SLOT, READS, REG(6), .changes = RSP },
};

/* The legacy area and the header; the rest depends on the CPU. */
#define XSAVE_SIZE 576

static const struct x86_form after_0f[] = {
	/* descriptor tables, smsw, lmsw, invlpg */
	{ 0x00, 0x00, 0, 2, SET, REGS(0, 1) },
	{ 0x00, 0x00, 0, 2, READS, REGS(2, 5) },
	{ 0x01, 0x01, IN_MEMORY, 10, WRITES, REGS(0, 1) },
	{ 0x01, 0x01, IN_MEMORY, 10, READS, REGS(2, 3) },
	{ 0x01, 0x01, 0, 2, SET, REG(4) },
	{ 0x01, 0x01, PF3 | IN_MEMORY, 8, READS | WRITES, REG(5) },
	{ 0x01, 0x01, 0, 2, READS, REG(6) },
	{ 0x01, 0x01, IN_MEMORY, 1, READS, REG(7) },
	/* xgetbv, xend, xtest, rdpkru, wrpkru, swapgs, rdtscp; of the rest, assume the worst */
	{ 0x01, 0x01, .modrm = 0xd0, .changes = RAX | RDX },
	{ 0x01, 0x01, NP, .flow = FLOW_BRANCH, .modrm = 0xd5 },
	{ 0x01, 0x01, NP, .modrm = 0xd6 },
	{ 0x01, 0x01, NP, .modrm = 0xee, .changes = RAX | RDX },
	{ 0x01, 0x01, NP, .modrm = 0xef },
	{ 0x01, 0x01, .modrm = 0xf8 },
	{ 0x01, 0x01, .modrm = 0xf9, .changes = RAX | RDX | RCX },
	{ 0x01, 0x01, IN_REGISTER, .changes = RAX | RDX | RCX | RBX },
	/* lar, lsl, syscall, clts, sysret, invd, ud2, prefetchw, femms, 3DNow! */
	{ 0x02, 0x03, 0, 2, LOAD },
	{ 0x05, 0x05, 0, 0, BARE, .changes = CALLER_SAVED },
	{ 0x06, 0x09, 0, 0, BARE },
	{ 0x0b, 0x0b, 0, 0, BARE, 0, FLOW_STOP },
	{ 0x0d, 0x0d, IN_MEMORY },
	{ 0x0d, 0x0d, 0, 0, PADS },
	{ 0x0e, 0x0e, 0, 0, BARE },
	{ 0x0f, 0x0f, 0, 8, READS, I8 },
	/* prefetch, cldemote, rdssp, endbr, and the no-ops that they were cut from */
	{ 0x18, 0x18, IN_MEMORY, REGS(0, 3) },
	{ 0x1c, 0x1c, NP | IN_MEMORY, REG(0) },
	{ 0x1e, 0x1e, PF3 | IN_REGISTER, WORD, TO_RM, REG(1) },
	{ 0x1e, 0x1e, PF3, .modrm = 0xfa },
	{ 0x1e, 0x1e, PF3, .modrm = 0xfb },
	{ 0x18, 0x1f, 0, 0, PADS },
	/* control and debug registers, wrmsr, rdtsc, rdmsr, rdpmc, sysenter, sysexit, getsec */
	{ 0x20, 0x21, 0, 8, NO_MEMORY | TO_RM },
	{ 0x22, 0x23, 0, 8, NO_MEMORY },
	{ 0x30, 0x30, 0, 0, BARE },
	{ 0x31, 0x33, 0, 0, BARE, .changes = RAX | RDX },
	{ 0x34, 0x35, 0, 0, BARE, .changes = RSP },
	{ 0x37, 0x37, NP, 0, BARE, .changes = RAX | RBX | RCX },
	/* cmov, vmread, vmwrite, jcc, setcc */
	{ 0x40, 0x4f, 0, WORD, LOAD },
	{ 0x78, 0x78, NP, 8, SET },
	{ 0x79, 0x79, NP, 8, READS },
	{ 0x80, 0x8f, 0, 0, BARE, TO_FAR, FLOW_BRANCH },
	{ 0x90, 0x9f, 0, BYTE, SET },
	/* push and pop of fs and gs, cpuid, bt, shld, rsm, bts, shrd */
	{ 0xa0, 0xa1, 0, 0, BARE, .changes = RSP },
	{ 0xa2, 0xa2, 0, 0, BARE, .changes = RAX | RDX | RCX | RBX },
	{ 0xa3, 0xa3, 0, WORD, READS },
	{ 0xa4, 0xa4, 0, WORD, CHANGE, I8 },
	{ 0xa5, 0xa5, 0, WORD, CHANGE },
	{ 0xa8, 0xa9, 0, 0, BARE, .changes = RSP },
	{ 0xaa, 0xaa, 0, 0, BARE },
	{ 0xab, 0xab, 0, WORD, CHANGE },
	{ 0xac, 0xac, 0, WORD, CHANGE, I8 },
	{ 0xad, 0xad, 0, WORD, CHANGE },
	/* VIA's PadLock */
	{ 0xa6, 0xa7, IN_REGISTER, .changes = RAX | RCX | RSI | RDI },
	/* fxsave, ldmxcsr, xsave, clflush, clwb, ptwrite, rdfsbase, fences */
	{ 0xae, 0xae, NP | IN_MEMORY, 512, WRITES, REG(0) },
	{ 0xae, 0xae, NP | IN_MEMORY, 512, READS, REG(1) },
	{ 0xae, 0xae, SSE | NP | IN_MEMORY, 4, READS, REG(2) },
	{ 0xae, 0xae, SSE | NP | IN_MEMORY, 4, WRITES, REG(3) },
	{ 0xae, 0xae, NP | IN_MEMORY, XSAVE_SIZE, READS | WRITES, REG(4) },
	{ 0xae, 0xae, NP | IN_MEMORY, XSAVE_SIZE, READS, REG(5) },
	{ 0xae, 0xae, NP | IN_MEMORY, XSAVE_SIZE, READS | WRITES, REG(6) },
	{ 0xae, 0xae, NP | IN_MEMORY, 64, READS, REG(7) },
	{ 0xae, 0xae, P66 | IN_MEMORY, 64, READS, REGS(6, 7) },
	{ 0xae, 0xae, PF3, BY_W, READS, REG(4) },
	{ 0xae, 0xae, PF3 | IN_MEMORY, 8, READS | WRITES, REG(6) },
	{ 0xae, 0xae, PF3 | IN_REGISTER, BY_W, TO_RM, REGS(0, 1) },
	{ 0xae, 0xae, IN_REGISTER, REGS(2, 7) },
	/* imul, cmpxchg, lss, btr, lfs, lgs, movzx, popcnt, ud1, bt*, bsf, bsr, movsx */
	{ 0xaf, 0xaf, 0, WORD, LOAD },
	{ 0xb0, 0xb1, 0, PAIR, CHANGE, .changes = RAX },
	{ 0xb3, 0xb3, 0, WORD, CHANGE },
	{ 0xb2, 0xb5, IN_MEMORY, FAR, LOAD },
	{ 0xb6, 0xb6, 0, 1, LOAD },
	{ 0xb7, 0xb7, 0, 2, LOAD },
	{ 0xb8, 0xb8, PF3, WORD, LOAD },
	{ 0xb9, 0xb9, 0, 4, READS },
	{ 0xba, 0xba, 0, WORD, READS, I8, REG(4) },
	{ 0xba, 0xba, 0, WORD, CHANGE, I8, REGS(5, 7) },
	{ 0xbb, 0xbb, 0, WORD, CHANGE },
	{ 0xbc, 0xbd, 0, WORD, LOAD },
	{ 0xbe, 0xbe, 0, 1, LOAD },
	{ 0xbf, 0xbf, 0, 2, LOAD },
	/* xadd, movnti, cmpxchg8b, xrstors, xsavec, vmptrld, vmptrst, rdrand, rdpid, bswap, ud0 */
	{ 0xc0, 0xc1, 0, PAIR, CHANGE | TO_REG },
	{ 0xc3, 0xc3, NP | IN_MEMORY, BY_W, WRITES },
	{ 0xc7, 0xc7, W0 | IN_MEMORY, 8, CHANGE, REG(1), .changes = RAX | RDX },
	{ 0xc7, 0xc7, W1 | IN_MEMORY, 16, CHANGE, REG(1), .changes = RAX | RDX },
	{ 0xc7, 0xc7, NP | IN_MEMORY, XSAVE_SIZE, READS, REG(3) },
	{ 0xc7, 0xc7, NP | IN_MEMORY, XSAVE_SIZE, WRITES, REGS(4, 5) },
	{ 0xc7, 0xc7, IN_MEMORY, 8, READS, REG(6) },
	{ 0xc7, 0xc7, NP | IN_MEMORY, 8, WRITES, REG(7) },
	{ 0xc7, 0xc7, IN_REGISTER, WORD, TO_RM, REGS(6, 7) },
	{ 0xc8, 0xcf, 0, WORD, BARE | TO_OPCODE },
	{ 0xff, 0xff, 0, 4, READS },
};

const struct x86_forms x86_one_byte = { one_byte, ARRAY_SIZE(one_byte) };
const struct x86_forms x86_0f_integer = { after_0f, ARRAY_SIZE(after_0f) };
