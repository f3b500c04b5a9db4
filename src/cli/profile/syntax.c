#include "cli/profile/syntax.h"

#include <strings.h>

#include "base/error.h"

static int option_syntax(void *field, const char *text, struct tacho_error *err)
{
	bool intel = strcasecmp(text, "intel") == 0;

	if (!intel && strcasecmp(text, "att") != 0)
		return error_set(err, EINVAL, "'%s' is neither att nor intel", text);
	*(enum syntax *)field = intel ? SYNTAX_INTEL : SYNTAX_ATT;
	return 0;
}

const struct option_spec syntax_option_specs[] = {
	{ "disassembler-style", 'M', "STYLE", option_syntax, 0,
	  "the syntax of x86-64 assembly: att (the default) or intel" },
	{ NULL },
};
