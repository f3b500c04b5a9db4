#include "cli/table_options.h"

#include <strings.h>

#include "base/error.h"

static int option_smt(void *field, const char *text, struct tacho_error *err)
{
	bool on = strcasecmp(text, "on") == 0;

	if (!on && strcasecmp(text, "off") != 0)
		return error_set(err, EINVAL, "'%s' is neither on nor off", text);
	*(enum tables_smt *)field = on ? TABLES_SMT_ON : TABLES_SMT_OFF;
	return 0;
}

#define FIELD(name) offsetof(struct tables_options, name)

#define CPU_ID_OPTION                                                                              \
	{                                                                                          \
		"cpu-id", 0, "ID", option_text, FIELD(cpu_id),                                     \
			"use the tables of another CPU, such as GenuineIntel-6-55-4"               \
	}
#define TABLES_OPTION                                                                              \
	{                                                                                          \
		"tables", 0, "DIR", option_text, FIELD(directory),                                 \
			"read Intel's or Linux's tables from DIR"                                  \
	}

const struct option_spec table_cpu_option_specs[] = { CPU_ID_OPTION, { 0 } };
const struct option_spec table_source_option_specs[] = { CPU_ID_OPTION, TABLES_OPTION, { 0 } };

const struct option_spec table_option_specs[] = {
	CPU_ID_OPTION,
	{ "smt", 0, "on|off", option_smt, FIELD(smt), "whether its cores ran two threads" },
	{ "const", 0, "NAME=VALUE", option_texts, FIELD(constants),
	  "set a constant of the formulas, such as slots=8" },
	TABLES_OPTION,
	{ 0 },
};
