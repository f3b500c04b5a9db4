/*
 * MMX, SSE, AVX and AVX-512, with the few integer instructions that lie among them. A row may also
 * take in an unassigned neighbour, which no program holds.
 */
#include "base/macros.h"
#include "isa/x86/form.h"

static const struct x86_form after_0f[] = {
	/* movups, movss, movlps, movsldup, movddup, unpcklps, movhps, movshdup, movaps */
	{ 0x10, 0x10, ALL, FLOATS, READS },
	{ 0x11, 0x11, ALL, FLOATS, WRITES },
	{ 0x12, 0x12, ALL | NP | P66, 8, READS },
	{ 0x12, 0x12, ALL | PF3, VECTOR, READS },
	{ 0x12, 0x12, ALL | PF2, DUPLICATE, READS },
	{ 0x13, 0x13, ALL | NP | P66 | IN_MEMORY, 8, WRITES },
	{ 0x14, 0x15, ALL | NP | P66, VECTOR, READS },
	{ 0x16, 0x16, ALL | NP | P66, 8, READS },
	{ 0x16, 0x16, ALL | PF3, VECTOR, READS },
	{ 0x17, 0x17, ALL | NP | P66 | IN_MEMORY, 8, WRITES },
	{ 0x28, 0x28, ALL | NP | P66, VECTOR, READS },
	{ 0x29, 0x29, ALL | NP | P66, VECTOR, WRITES },
	/* conversions from and to integers, movntps, comiss */
	{ 0x2a, 0x2a, NP | P66, 8, READS },
	{ 0x2a, 0x2a, ALL | PF3 | PF2, BY_W, READS },
	{ 0x2b, 0x2b, ALL | IN_MEMORY, FLOATS, WRITES },
	{ 0x2c, 0x2d, NP, 8, READS },
	{ 0x2c, 0x2d, P66, 16, READS },
	{ 0x2c, 0x2d, ALL | PF3 | PF2, FLOATS, LOAD },
	{ 0x2e, 0x2f, ALL | NP, 4, READS },
	{ 0x2e, 0x2f, ALL | P66, 8, READS },
	/* logic on masks, movmskps, arithmetic, conversions */
	{ 0x41, 0x4b, VEX | NP | P66 | IN_REGISTER },
	{ 0x50, 0x50, SSE | NP | P66 | IN_REGISTER, 0, TO_REG },
	{ 0x5a, 0x5a, ALL | NP, HALF, READS },
	{ 0x5b, 0x5b, ALL | NP | P66 | PF3, VECTOR, READS },
	{ 0x51, 0x5f, ALL, FLOATS, READS },
	/* punpck, pack, pcmpgt, movd, movdqa, pshufd, shifts, pcmpeq, emms and vzeroupper */
	{ 0x60, 0x62, NP, 4, READS },
	{ 0x60, 0x6d, ALL | NP | P66, PACKED, READS },
	{ 0x6e, 0x6e, ALL | NP | P66, BY_W, READS },
	{ 0x6f, 0x6f, ALL, PACKED, READS },
	{ 0x70, 0x70, ALL, PACKED, READS, I8 },
	{ 0x71, 0x73, ALL | NP | P66, PACKED, READS, I8, REGS(0, 7) },
	{ 0x74, 0x76, ALL | NP | P66, PACKED, READS },
	{ 0x77, 0x77, SSE | NP, 0, BARE },
	/* extrq and insertq; AVX-512's unsigned and 64-bit conversions */
	{ 0x78, 0x78, P66 | PF2 | IN_REGISTER, 0, 0, I16 },
	{ 0x79, 0x79, P66 | PF2 | IN_REGISTER },
	{ 0x78, 0x79, EVEX | NP, VECTOR, READS },
	{ 0x78, 0x79, EVEX | PF3 | PF2, FLOATS, LOAD },
	{ 0x78, 0x7b, EVEX | P66 | W0, HALF, READS },
	{ 0x7a, 0x7a, EVEX | PF3 | W0, HALF, READS },
	{ 0x7b, 0x7b, EVEX | PF3 | PF2, BY_W, READS },
	{ 0x78, 0x7b, EVEX | P66 | PF3 | PF2, VECTOR, READS },
	/* haddps, movd, movq, movdqa */
	{ 0x7c, 0x7d, SSE | P66 | PF2, VECTOR, READS },
	{ 0x7e, 0x7e, ALL | NP | P66, BY_W, SET },
	{ 0x7e, 0x7e, ALL | PF3, 8, READS },
	{ 0x7f, 0x7f, ALL, PACKED, WRITES },
	/* kmov, kortest */
	{ 0x90, 0x90, VEX | NP | W0, 2, READS },
	{ 0x90, 0x90, VEX | NP | W1, 8, READS },
	{ 0x90, 0x90, VEX | P66 | W0, 1, READS },
	{ 0x90, 0x90, VEX | P66 | W1, 4, READS },
	{ 0x91, 0x91, VEX | NP | W0, 2, WRITES },
	{ 0x91, 0x91, VEX | NP | W1, 8, WRITES },
	{ 0x91, 0x91, VEX | P66 | W0, 1, WRITES },
	{ 0x91, 0x91, VEX | P66 | W1, 4, WRITES },
	{ 0x92, 0x92, VEX | IN_REGISTER },
	{ 0x93, 0x93, VEX | IN_REGISTER, 0, TO_REG },
	{ 0x98, 0x99, VEX | NP | P66 | IN_REGISTER },
	/* cmpps, pinsrw, pextrw, shufps, addsubps */
	{ 0xc2, 0xc2, ALL, FLOATS, READS, I8 },
	{ 0xc4, 0xc4, ALL | NP | P66, 2, READS, I8 },
	{ 0xc5, 0xc5, ALL | NP | P66 | IN_REGISTER, 0, TO_REG, I8 },
	{ 0xc6, 0xc6, ALL | NP | P66, VECTOR, READS, I8 },
	{ 0xd0, 0xd0, SSE | P66 | PF2, VECTOR, READS },
	/* shifts by a count, movq, pmovmskb, conversions, movntdq, lddqu, maskmovdqu, arithmetic */
	{ 0xd1, 0xd3, ALL | P66, 16, READS },
	{ 0xe1, 0xe2, ALL | P66, 16, READS },
	{ 0xf1, 0xf3, ALL | P66, 16, READS },
	{ 0xd6, 0xd6, ALL | P66, 8, WRITES },
	{ 0xd6, 0xd6, PF3 | PF2 | IN_REGISTER },
	{ 0xd7, 0xd7, SSE | NP | P66 | IN_REGISTER, 0, TO_REG },
	{ 0xe6, 0xe6, EVEX | PF3 | W1, VECTOR, READS },
	{ 0xe6, 0xe6, ALL | PF3, HALF, READS },
	{ 0xe6, 0xe6, ALL | PF2, VECTOR, READS },
	{ 0xe7, 0xe7, ALL | NP | P66 | IN_MEMORY, PACKED, WRITES },
	{ 0xf0, 0xf0, SSE | PF2 | IN_MEMORY, VECTOR, READS },
	{ 0xd1, 0xfe, ALL | NP | P66, PACKED, READS },
};

/* Zero- and sign-extending loads, or truncating stores: bw, bd, bq, wd, wq, dq. */
/* clang-format off */
#define RESIZING(opcode, when, does)                                                               \
	{ (opcode), (opcode), when, HALF, does },                                                  \
	{ (opcode) + 1, (opcode) + 1, when, QUARTER, does },                                       \
	{ (opcode) + 2, (opcode) + 2, when, EIGHTH, does },                                        \
	{ (opcode) + 3, (opcode) + 3, when, HALF, does },                                          \
	{ (opcode) + 4, (opcode) + 4, when, QUARTER, does },                                       \
	{ (opcode) + 5, (opcode) + 5, when, HALF, does }

/* The scalar ones among the fused multiply-adds of one operand order. */
#define SCALAR_FMA(opcode, when, size)                                                             \
	{ (opcode), (opcode), when, size, READS },                                                 \
	{ (opcode) + 2, (opcode) + 2, when, size, READS },                                         \
	{ (opcode) + 4, (opcode) + 4, when, size, READS },                                         \
	{ (opcode) + 6, (opcode) + 6, when, size, READS }
/* clang-format on */

static const struct x86_form after_0f38[] = {
	/* SSSE3 on MMX registers; SHA */
	{ 0x00, 0x0b, NP, 8, READS },
	{ 0x1c, 0x1e, NP, 8, READS },
	{ 0xc8, 0xcd, NP, 16, READS },
	/* vpmov*, pmovsx, pmovzx, vcvtph2ps */
	RESIZING(0x10, EVEX | PF3, WRITES),
	RESIZING(0x20, EVEX | PF3, WRITES),
	RESIZING(0x30, EVEX | PF3, WRITES),
	RESIZING(0x20, ALL | P66, READS),
	RESIZING(0x30, ALL | P66, READS),
	{ 0x13, 0x13, AVX | P66, HALF, READS },
	/* broadcasts */
	{ 0x18, 0x18, AVX | P66, 4, READS },
	{ 0x19, 0x19, AVX | P66, 8, READS },
	{ 0x1a, 0x1a, AVX | P66, 16, READS },
	{ 0x1b, 0x1b, AVX | P66, 32, READS },
	{ 0x58, 0x58, AVX | P66, 4, READS },
	{ 0x59, 0x59, AVX | P66, 8, READS },
	{ 0x5a, 0x5a, AVX | P66, 16, READS },
	{ 0x5b, 0x5b, AVX | P66, 32, READS },
	{ 0x78, 0x78, AVX | P66, 1, READS },
	{ 0x79, 0x79, AVX | P66, 2, READS },
	/* masked stores; vscalefss, vgetexpss, vrcp14ss, vrsqrt14ss, vrcp28ss, vrsqrt28ss */
	{ 0x2e, 0x2f, VEX | P66, VECTOR, WRITES },
	{ 0x8e, 0x8e, VEX | P66, VECTOR, WRITES },
	{ 0x2d, 0x2d, EVEX | P66, BY_W, READS },
	{ 0x43, 0x43, EVEX | P66, BY_W, READS },
	{ 0x4d, 0x4d, EVEX | P66, BY_W, READS },
	{ 0x4f, 0x4f, EVEX | P66, BY_W, READS },
	{ 0xcb, 0xcb, EVEX | P66, BY_W, READS },
	{ 0xcd, 0xcd, EVEX | P66, BY_W, READS },
	/* AMX: ldtilecfg, sttilecfg, and tiles, whose size is configured */
	{ 0x49, 0x49, VEX | NP, 64, READS },
	{ 0x49, 0x49, VEX | P66 | PF2, 64, WRITES },
	{ 0x4b, 0x4b, VEX | P66 | PF2 | IN_MEMORY, 0, READS | GATHERS },
	{ 0x4b, 0x4b, VEX | PF3 | IN_MEMORY, 0, WRITES | GATHERS },
	{ 0x5c, 0x5e, VEX | IN_REGISTER },
	/* Xeon Phi's four-fold operations */
	{ 0x52, 0x53, EVEX | PF2, 16, READS },
	{ 0x9a, 0x9b, EVEX | PF2, 16, READS },
	{ 0xaa, 0xab, EVEX | PF2, 16, READS },
	/* expand, compress; invept, invvpid, invpcid */
	{ 0x62, 0x62, EVEX | P66, VECTOR, READS | UNALIGNED | TINY },
	{ 0x63, 0x63, EVEX | P66, VECTOR, WRITES | UNALIGNED | TINY },
	{ 0x88, 0x89, EVEX | P66, VECTOR, READS | UNALIGNED },
	{ 0x8a, 0x8b, EVEX | P66, VECTOR, WRITES | UNALIGNED },
	{ 0x80, 0x82, P66 | IN_MEMORY, 16, READS },
	/* gathers, scatters, and their prefetches */
	{ 0x90, 0x93, AVX | P66 | IN_MEMORY, BY_W, READS | GATHERS },
	{ 0xa0, 0xa3, EVEX | P66 | IN_MEMORY, BY_W, WRITES | GATHERS },
	{ 0xc6, 0xc7, EVEX | P66 | IN_MEMORY, BY_W, READS | GATHERS },
	SCALAR_FMA(0x99, AVX | P66, BY_W),
	SCALAR_FMA(0xa9, AVX | P66, BY_W),
	SCALAR_FMA(0xb9, AVX | P66, BY_W),
	/* cmpccxadd, movbe, crc32, wruss, wrss, adcx, adox, movdir64b, enqcmd, movdiri */
	{ 0xe0, 0xef, VEX | P66 | IN_MEMORY, BY_W, CHANGE | TO_REG | LOCKED },
	{ 0xf0, 0xf0, NP | P66 | IN_MEMORY, WORD, LOAD },
	{ 0xf1, 0xf1, NP | P66 | IN_MEMORY, WORD, WRITES },
	{ 0xf0, 0xf0, PF2, 1, LOAD },
	{ 0xf1, 0xf1, PF2, WORD, LOAD },
	{ 0xf5, 0xf5, P66 | IN_MEMORY, BY_W, WRITES },
	{ 0xf6, 0xf6, NP | IN_MEMORY, BY_W, WRITES },
	{ 0xf6, 0xf6, P66 | PF3, BY_W, LOAD },
	{ 0xf8, 0xf8, P66 | PF3 | PF2 | IN_MEMORY, 64, READS },
	{ 0xf9, 0xf9, NP | IN_MEMORY, BY_W, WRITES },
	/* Key Locker */
	{ 0xd8, 0xd8, PF3 | IN_MEMORY, 48, READS, REGS(0, 1) },
	{ 0xd8, 0xd8, PF3 | IN_MEMORY, 64, READS, REGS(2, 3) },
	{ 0xdc, 0xdd, PF3, 48, READS },
	{ 0xde, 0xdf, PF3, 64, READS },
	{ 0xfa, 0xfb, PF3 | IN_REGISTER, 0, TO_REG },
	/* BMI: andn, blsr, bzhi, pext, pdep, mulx, bextr, shifts */
	{ 0xf2, 0xf2, VEX | NP, BY_W, LOAD },
	{ 0xf3, 0xf3, VEX | NP, BY_W, READS | TO_VVVV, REGS(1, 3) },
	{ 0xf5, 0xf5, VEX, BY_W, LOAD },
	{ 0xf6, 0xf6, VEX | PF2, BY_W, LOAD | TO_VVVV },
	{ 0xf7, 0xf7, VEX, BY_W, LOAD },
	/* All that is left reads a whole vector. */
	{ 0x00, 0x41, ALL | P66, VECTOR, READS },
	{ 0x42, 0xce, AVX | P66, VECTOR, READS },
	{ 0xcf, 0xcf, ALL | P66, VECTOR, READS },
	{ 0xdb, 0xdf, ALL | P66, VECTOR, READS },
	{ 0x26, 0x3a, EVEX | PF3, VECTOR, READS },
	{ 0x50, 0x52, AVX, VECTOR, READS },
	{ 0x68, 0x72, AVX | PF3 | PF2, VECTOR, READS },
};

static const struct x86_form after_0f3a[] = {
	/* half precision: vrndscale, vgetmant, vreduce, vfpclass, vcmp */
	{ 0x0a, 0x0a, EVEX | NP, 2, READS, I8 },
	{ 0x27, 0x27, EVEX | NP, 2, READS, I8 },
	{ 0x57, 0x57, EVEX | NP, 2, READS, I8 },
	{ 0x67, 0x67, EVEX | NP, 2, READS, I8 },
	{ 0xc2, 0xc2, EVEX | PF3, 2, READS, I8 },
	{ 0x08, 0xc2, EVEX | NP, VECTOR, READS | HALVES, I8 },
	/* roundss, roundsd, palignr, pextr, extractps */
	{ 0x0a, 0x0a, ALL | P66, 4, READS, I8 },
	{ 0x0b, 0x0b, ALL | P66, 8, READS, I8 },
	{ 0x0f, 0x0f, NP, 8, READS, I8 },
	{ 0x14, 0x14, ALL | P66, 1, SET, I8 },
	{ 0x15, 0x15, ALL | P66, 2, SET, I8 },
	{ 0x16, 0x16, ALL | P66, BY_W, SET, I8 },
	{ 0x17, 0x17, ALL | P66, 4, SET, I8 },
	/* lanes in and out, vcvtps2ph, pinsr, insertps */
	{ 0x18, 0x18, AVX | P66, 16, READS, I8 },
	{ 0x19, 0x19, AVX | P66, 16, WRITES, I8 },
	{ 0x1a, 0x1a, EVEX | P66, 32, READS, I8 },
	{ 0x1b, 0x1b, EVEX | P66, 32, WRITES, I8 },
	{ 0x38, 0x38, AVX | P66, 16, READS, I8 },
	{ 0x39, 0x39, AVX | P66, 16, WRITES, I8 },
	{ 0x3a, 0x3a, EVEX | P66, 32, READS, I8 },
	{ 0x3b, 0x3b, EVEX | P66, 32, WRITES, I8 },
	{ 0x1d, 0x1d, AVX | P66, HALF, WRITES, I8 },
	{ 0x20, 0x20, ALL | P66, 1, READS, I8 },
	{ 0x21, 0x21, ALL | P66, 4, READS, I8 },
	{ 0x22, 0x22, ALL | P66, BY_W, READS, I8 },
	/* vgetmantss, vrangess, vfixupimmss, vreducess, vfpclassss; pcmpestri, pcmpistri */
	{ 0x27, 0x27, EVEX | P66, BY_W, READS, I8 },
	{ 0x51, 0x51, EVEX | P66, BY_W, READS, I8 },
	{ 0x55, 0x55, EVEX | P66, BY_W, READS, I8 },
	{ 0x57, 0x57, EVEX | P66, BY_W, READS, I8 },
	{ 0x67, 0x67, EVEX | P66, BY_W, READS, I8 },
	{ 0x61, 0x61, SSE | P66, 16, READS, I8, .changes = RCX },
	{ 0x63, 0x63, SSE | P66, 16, READS, I8, .changes = RCX },
	/* the scalar ones of AMD's FMA4; sha1rnds4, hreset, rorx */
	{ 0x6a, 0x6a, VEX | P66, 4, READS, I8 },
	{ 0x6b, 0x6b, VEX | P66, 8, READS, I8 },
	{ 0x6e, 0x6e, VEX | P66, 4, READS, I8 },
	{ 0x6f, 0x6f, VEX | P66, 8, READS, I8 },
	{ 0x7a, 0x7a, VEX | P66, 4, READS, I8 },
	{ 0x7b, 0x7b, VEX | P66, 8, READS, I8 },
	{ 0x7e, 0x7e, VEX | P66, 4, READS, I8 },
	{ 0x7f, 0x7f, VEX | P66, 8, READS, I8 },
	{ 0xcc, 0xcc, NP, 16, READS, I8 },
	{ 0xf0, 0xf0, PF3, 0, 0, I8, .modrm = 0xc0 },
	{ 0xf0, 0xf0, VEX | PF2, BY_W, LOAD, I8 },
	/* All that is left reads a whole vector. */
	{ 0x00, 0x7d, ALL | P66, VECTOR, READS, I8 },
	{ 0xce, 0xdf, ALL | P66, VECTOR, READS, I8 },
};

/* Half precision, laid out like the opcodes after 0F. */
static const struct x86_form map5[] = {
	{ 0x10, 0x10, EVEX | PF3, 2, READS },
	{ 0x11, 0x11, EVEX | PF3, 2, WRITES },
	{ 0x1d, 0x1d, EVEX | NP, 4, READS },
	{ 0x1d, 0x1d, EVEX | P66, VECTOR, READS },
	{ 0x2a, 0x2a, EVEX | PF3, BY_W, READS },
	{ 0x2c, 0x2d, EVEX | PF3, 2, LOAD },
	{ 0x2e, 0x2f, EVEX | NP, 2, READS },
	{ 0x5a, 0x5a, EVEX | NP, QUARTER, READS | HALVES },
	{ 0x5a, 0x5a, EVEX | P66 | PF2, FLOATS, READS },
	{ 0x5b, 0x5b, EVEX | NP, VECTOR, READS },
	{ 0x5b, 0x5b, EVEX | P66 | PF3, HALF, READS | HALVES },
	{ 0x51, 0x5f, EVEX | NP, VECTOR, READS | HALVES },
	{ 0x51, 0x5f, EVEX | PF3, 2, READS },
	{ 0x6e, 0x6e, EVEX | P66, 2, READS },
	{ 0x78, 0x79, EVEX | NP, HALF, READS | HALVES },
	{ 0x78, 0x79, EVEX | PF3, 2, LOAD },
	{ 0x78, 0x7b, EVEX | P66, QUARTER, READS | HALVES },
	{ 0x7a, 0x7a, EVEX | PF2, VECTOR, READS },
	{ 0x7b, 0x7b, EVEX | PF3, BY_W, READS },
	{ 0x7c, 0x7d, EVEX, VECTOR, READS | HALVES },
	{ 0x7e, 0x7e, EVEX | P66, 2, SET },
};

/* Half precision, laid out like the opcodes after 0F 38. */
static const struct x86_form map6[] = {
	{ 0x13, 0x13, EVEX | NP, 2, READS },
	{ 0x13, 0x13, EVEX | P66, HALF, READS | HALVES },
	{ 0x2d, 0x2d, EVEX | P66, 2, READS },
	{ 0x43, 0x43, EVEX | P66, 2, READS },
	{ 0x4d, 0x4d, EVEX | P66, 2, READS },
	{ 0x4f, 0x4f, EVEX | P66, 2, READS },
	SCALAR_FMA(0x99, EVEX | P66, 2),
	SCALAR_FMA(0xa9, EVEX | P66, 2),
	SCALAR_FMA(0xb9, EVEX | P66, 2),
	{ 0x2c, 0xbe, EVEX | P66, VECTOR, READS | HALVES },
	/* complex numbers */
	{ 0x56, 0x56, EVEX | PF3 | PF2, VECTOR, READS },
	{ 0x57, 0x57, EVEX | PF3 | PF2, 4, READS },
	{ 0xd6, 0xd6, EVEX | PF3 | PF2, VECTOR, READS },
	{ 0xd7, 0xd7, EVEX | PF3 | PF2, 4, READS },
};

/* AMD's XOP, TBM and LWP, which ended with the Bulldozer family. */
static const struct x86_form xop8[] = {
	{ 0x85, 0xef, VEX | NP, VECTOR, READS, I8 },
};

static const struct x86_form xop9[] = {
	{ 0x01, 0x02, VEX | NP, BY_W, READS | TO_VVVV, REGS(1, 7) },
	{ 0x12, 0x12, VEX | NP | IN_REGISTER, 0, TO_RM, REGS(0, 1) },
	{ 0x82, 0x82, VEX | NP, 4, READS },
	{ 0x83, 0x83, VEX | NP, 8, READS },
	{ 0x80, 0xe3, VEX | NP, VECTOR, READS },
};

static const struct x86_form xop10[] = {
	{ 0x10, 0x10, VEX | NP, BY_W, LOAD, I32 },
	{ 0x12, 0x12, VEX | NP, 4, READS | TO_VVVV, I32, REGS(0, 1) },
};

const struct x86_forms x86_0f_vector = { after_0f, ARRAY_SIZE(after_0f) };
const struct x86_forms x86_0f38 = { after_0f38, ARRAY_SIZE(after_0f38) };
const struct x86_forms x86_0f3a = { after_0f3a, ARRAY_SIZE(after_0f3a) };
const struct x86_forms x86_map5 = { map5, ARRAY_SIZE(map5) };
const struct x86_forms x86_map6 = { map6, ARRAY_SIZE(map6) };
const struct x86_forms x86_xop8 = { xop8, ARRAY_SIZE(xop8) };
const struct x86_forms x86_xop9 = { xop9, ARRAY_SIZE(xop9) };
const struct x86_forms x86_xop10 = { xop10, ARRAY_SIZE(xop10) };
