/* This machine's registers, as perf numbers them. */
#pragma once

#include <asm/perf_regs.h>
#include <stdint.h>

#ifdef __x86_64__
#define REGISTERS_ARCHITECTURE "x86_64"
#define REGISTERS_GENERAL UINT64_C(0xff01ff) /* ax to sp, ip, and r8 to r15 */
#define REGISTERS_SP_AND_IP (UINT64_C(1) << PERF_REG_X86_SP | UINT64_C(1) << PERF_REG_X86_IP)
#else
#define REGISTERS_ARCHITECTURE "aarch64"
#define REGISTERS_GENERAL ((UINT64_C(1) << PERF_REG_ARM64_MAX) - 1)
#define REGISTERS_SP_AND_IP (UINT64_C(1) << PERF_REG_ARM64_SP | UINT64_C(1) << PERF_REG_ARM64_PC)
#endif
