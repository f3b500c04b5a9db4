#include "resolve/code.h"

#include <elf.h>
#include <errno.h>

#include "base/cleanup.h"

#define FUNCTION_SIZE_LIMIT (1 << 20)

int code_decode(struct routine *routine, struct binary *binary, const struct function *function,
		uint64_t address)
{
	unsigned int machine = binary_machine(binary, function->start);

	if ((machine != EM_X86_64 && machine != EM_AARCH64) || !function->size ||
	    function->size > FUNCTION_SIZE_LIMIT)
		return 0;

	auto_free uint8_t *bytes = malloc(function->size);

	if (!bytes)
		return -ENOMEM;
	return routine_decode(routine, machine == EM_X86_64 ? ISA_X86_64 : ISA_ARM64, bytes,
			      binary_read_code(binary, function->start, bytes, function->size),
			      address);
}
