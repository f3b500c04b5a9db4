/* For each line "ADDRESS WORD" in hexadecimal, prints what the arm64 decoder makes of it. */
#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "isa/insn.h"

int main(void)
{
	char line[64], *rest;

	while (fgets(line, sizeof(line), stdin)) {
		uint64_t address = strtoull(line, &rest, 16);
		uint32_t word = htole32((uint32_t)strtoul(rest, NULL, 16));
		struct insn insn;

		if (!insn_decode(ISA_ARM64, (const uint8_t *)&word, sizeof(word), address, &insn))
			return 1;
		printf("%u %u %u %u %u %u %" PRId64 " %d %d %u %u %" PRIu64 "\n", insn.op,
		       insn.size, insn.operand.base, insn.operand.index, insn.operand.shift,
		       insn.operand.index_width, insn.operand.displacement, insn.base_step,
		       insn.opaque, insn.written, insn.flow, insn.target);
	}
	return 0;
}
