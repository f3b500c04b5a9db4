/*
 * usage: compare-x86 code <BYTES | opcodes | random COUNT
 *
 * Decodes with tacho and with Zydis: a run of code, every opcode in every kind of encoding, or
 * seeded random bytes. It prints a line "FIELD MNEMONIC EXTENSION BYTES" for each instruction that
 * Zydis knows and on which they differ, and then how many Zydis knew.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/macros.h"
#include "base/text.h"
#include "zydis.h"

#define ADDRESS 0x400000
#define ROOM 16

static unsigned long known;

static bool same_operand(const struct operand *a, const struct operand *b)
{
	return a->base == b->base && a->index == b->index && a->shift == b->shift &&
	       a->displacement == b->displacement;
}

static const char *difference(const struct insn *ours, const struct insn *theirs)
{
	const struct {
		const char *name;
		bool differs;
	} fields[] = {
		{ "length", ours->length != theirs->length },
		{ "flow", ours->flow != theirs->flow || ours->target != theirs->target },
		{ "padding", ours->padding != theirs->padding },
		{ "access", ours->op != theirs->op || ours->repeats != theirs->repeats },
		{ "opaque", ours->opaque != theirs->opaque },
		{ "operand", !ours->opaque && !same_operand(&ours->operand, &theirs->operand) },
		{ "result", ours->result != theirs->result },
		{ "fewer-registers", theirs->written & ~ours->written },
		{ "size", ours->size != theirs->size },
		{ "more-registers", ours->written != theirs->written },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (fields[i].differs)
			return fields[i].name;
	return NULL;
}

/* Gives how far to go on. */
static size_t compare(const uint8_t *bytes, size_t size)
{
	ZydisDecodedInstruction details;
	struct insn ours, theirs;
	bool decoded = insn_decode(ISA_X86_64, bytes, size, ADDRESS, &ours);

	if (!zydis_decode(bytes, size, ADDRESS, &theirs, &details))
		return 1;

	const char *field = decoded ? difference(&ours, &theirs) : "unknown";

	known++;
	if (field) {
		printf("%s %s %s ", field, ZydisMnemonicGetString(details.mnemonic),
		       ZydisISAExtGetString(details.meta.isa_ext));
		for (size_t i = 0; i < theirs.length; i++)
			printf("%02x", bytes[i]);
		putchar('\n');
	}
	return theirs.length;
}

static void compare_code(void)
{
	char *code;
	ssize_t size = file_read_all(0, 1 << 30, &code);

	if (size < 0)
		exit(1);
	for (ssize_t at = 0; at < size;)
		at += (ssize_t)compare((uint8_t *)code + at, (size_t)(size - at));
	free(code);
}

/* After the @size bytes of @start: each opcode and reg field, with memory and with a register. */
static void compare_map(const uint8_t *start, size_t size)
{
	uint8_t bytes[ROOM] = { 0 };

	memcpy(bytes, start, size);
	for (int opcode = 0; opcode < 256; opcode++) {
		for (int reg = 0; reg < 16; reg++) {
			uint8_t modrm = (reg < 8 ? 0x44 : 0xc0 | (opcode + reg) % 8) | reg % 8 << 3;

			memcpy(bytes + size, (uint8_t[]){ opcode, modrm, 0x9e, 0xfd, 0x85 }, 5);
			compare(bytes, sizeof(bytes));
		}
	}
}

static void compare_opcodes(void)
{
	static const uint8_t selectors[] = { 0x2e, 0x66, 0xf3, 0xf2 };

	for (uint8_t variant = 0; variant < 8; variant++) {
		uint8_t pp = variant & 3, w = variant >> 2, tail = w << 7 | 0x78 | pp;
		uint8_t legacy[] = { selectors[pp], w ? 0x48 : 0x2e, 0x0f, 0x38 };

		for (size_t size = 2; size <= sizeof(legacy); size++)
			compare_map(legacy, size);
		legacy[3] = 0x3a;
		compare_map(legacy, sizeof(legacy));
		for (uint8_t map = 1; map <= 10; map++) {
			for (uint8_t wide = 0; wide < 2; wide++)
				compare_map((uint8_t[]){ map < 8 ? 0xc4 : 0x8f, 0xe0 | map,
							 tail | wide << 2 },
					    3);
			/* Three lengths and a broadcast, without a mask and with one. */
			for (uint8_t i = 0; map < 7 && i < 8; i++)
				compare_map(
					(uint8_t[]){ 0x62, 0xf0 | map, tail | 4,
						     (i / 2 < 3 ? i / 2 << 5 : 0x50) | 8 | i % 2 },
					4);
		}
	}
}

static void compare_random(unsigned long count)
{
	/* Pure chance would seldom get past the first byte. */
	static const uint8_t likely[] = { 0x0f, 0x0f, 0x38, 0x3a, 0x48, 0x62,
					  0x66, 0xc4, 0xc5, 0xf0, 0xf2, 0xf3 };
	uint8_t bytes[ROOM];

	srandom(1);
	while (count--) {
		for (size_t i = 0; i < sizeof(bytes); i++) {
			long chance = random();

			bytes[i] = i < 3 && chance >> 8 & 1 ?
					   likely[(chance >> 9) % sizeof(likely)] :
					   (uint8_t)chance;
		}
		compare(bytes, 1 + count % sizeof(bytes));
	}
}

int main(int argc, char **argv)
{
	if (argc == 2 && text_equal(argv[1], "code"))
		compare_code();
	else if (argc == 2 && text_equal(argv[1], "opcodes"))
		compare_opcodes();
	else if (argc == 3 && text_equal(argv[1], "random"))
		compare_random(strtoul(argv[2], NULL, 10));
	else
		return 2;
	printf("%lu\n", known);
	return 0;
}
