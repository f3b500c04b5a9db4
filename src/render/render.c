#include "render/render.h"

#include "base/error.h"
#include "base/nearest.h"
#include "base/text.h"
#include "result/json.h"

static int render_json(const struct result *result, const struct render_options *options, FILE *out,
		       struct tacho_error *err)
{
	return result_write_json(result, out) < 0 ? error_no_memory(err) : 0;
}

const struct format format_json = { "json", render_json };

static const struct format *const formats[] = {
	&format_text, &format_json, &format_csv, &format_html, &format_folded, &format_pprof,
};

const struct format *format_find(const char *name, struct tacho_error *err)
{
	struct nearest nearest = { .typed = name };
	char known[128] = "The formats are:";

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		size_t used = strlen(known);

		if (strcasecmp(name, formats[i]->name) == 0)
			return formats[i];
		nearest_offer(&nearest, formats[i]->name);
		snprintf(known + used, sizeof(known) - used, "%s %s", i ? "," : "",
			 formats[i]->name);
	}
	error_describe(err, EINVAL, "unknown format '%s'", name);
	nearest_remedy(&nearest, "", known, err);
	return NULL;
}
