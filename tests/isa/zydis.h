/* The oracle for the x86-64 decoder: the same description of an instruction, by Zydis. */
#pragma once

#include <Zydis/Zydis.h>

#include "isa/insn.h"

/* It leaves @insn's operation 0. */
bool zydis_decode(const uint8_t *bytes, size_t size, uint64_t address, struct insn *insn,
		  ZydisDecodedInstruction *details);
