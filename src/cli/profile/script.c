#include "render/script/script.h"

#include <stdio_ext.h>

#include "base/error.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/playback.h"
#include "render/text/views.h"

struct script_arguments {
	struct playback_options playback;
	struct output_options output;
	struct script_options script;
	bool header;
	bool all_inlined;
};

static int option_fields(void *field, const char *text, struct tacho_error *err)
{
	return script_fields_parse(field, text, err);
}

#define AT(member) offsetof(struct script_arguments, member)

static const struct option_spec script_option_specs[] = {
	{ "fields", 'F', "FIELDS", option_fields, AT(script.fields),
	  "some of comm, pid, tid, cpu, time, period, event, trace, addr, weight, ip, sym, symoff, "
	  "dso, brstack, phys_addr and srcline; +FIELD adds one and -FIELD removes one" },
	{ "hide-call-graph", 'G', NULL, option_flag, AT(script.no_callers),
	  "leave out the callers" },
	{ "max-stack", 0, "N", option_positive, AT(script.max_stack),
	  "at most N frames of a stack" },
	{ "inline", 0, NULL, option_flag, AT(all_inlined),
	  "show inlined functions in the kernel and the system's libraries too" },
	{ "no-inline", 0, NULL, option_flag, AT(script.no_inline), "leave out inlined functions" },
	{ "ns", 0, NULL, option_flag, AT(script.nanoseconds), "times to the nanosecond" },
	{ "header", 0, NULL, option_flag, AT(header), "start with comments on the recording" },
	{ "output", 'o', "FILE", option_text, AT(output.path), "write to FILE" },
	{ NULL },
};

static void print_comment(struct screen *screen, const char *key, const char *text)
{
	if (!text)
		return;
	screen_printf(screen, STYLE_PLAIN, "# %s%s", key, text);
	screen_end_line(screen);
}

static void print_header(const struct recording *recording, FILE *out)
{
	struct screen screen = screen_open(out);

	print_comment(&screen, "========", "");
	print_comment(&screen, "hostname : ", recording->host);
	print_comment(&screen, "os release : ", recording->kernel_release);
	print_comment(&screen, "arch : ", recording->architecture);
	print_comment(&screen, "cpudesc : ", recording->cpu_name);
	vec_for_each(event, &recording->events)
		print_comment(&screen, "event : name = ", event->name);
	print_comment(&screen, "========", "");
}

static int write_samples(const struct script_arguments *arguments, struct playback *playback,
			 FILE *out, struct result *result, struct tacho_error *err)
{
	auto_symbols struct symbols *symbols = symbols_new(&playback->symbols);
	auto_call(script_free) struct script script = { out, arguments->script, &playback->filter };
	auto_call(resolver_free) struct resolver resolver = {
		.sink = { script_take, &script },
		.modules = { reader_recording(playback->reader), symbols,
			     .all_inlined = arguments->all_inlined },
		.with_callers = !arguments->script.no_callers,
	};

	if (!symbols)
		return error_no_memory(err);
	script.resolver = &resolver;
	__fsetlocking(out, FSETLOCKING_BYCALLER);
	if (arguments->header)
		print_header(resolver.modules.recording, out);

	int status = reader_play(playback->reader, resolver_sink(&resolver), result, err);

	if (script_flush(&script) < 0 && status == 0)
		status = error_no_memory(err);
	/* Looking up names has overwritten the errno of a failed write, so another must fail. */
	if (ferror(out))
		fputc('\n', out);
	if (fflush(out) != 0 || ferror(out))
		return error_errno(err, "cannot write %s", arguments->output.path ?: "the samples");
	script_add_notes(&script, result);
	return status;
}

static int run_script(void *context, char **words)
{
	const struct script_arguments *arguments = context;
	auto_playback struct playback playback = { 0 };
	auto_result struct result *result = result_new("script");
	auto_output struct output output = { 0 };
	struct screen errors = screen_open(stderr);
	struct tacho_error err;

	if (*words)
		return playback_refuse_word(*words);
	if (playback_prepare(&playback, &arguments->playback, &err) < 0)
		return fail_usage(&err);
	if (playback_open(&playback, &err) < 0)
		return fail(&err);

	const char *missing =
		script_missing_field(&arguments->script.fields, reader_recording(playback.reader));

	if (missing) {
		error_describe(&err, ENODATA, "the samples of %s have no %s", playback.path,
			       missing);
		return fail(&err);
	}
	if (playback_check_output(&playback, arguments->output.path, &err) < 0 ||
	    output_open(&output, &arguments->output, false, &err) < 0 ||
	    output_begin(&output, &err) < 0 ||
	    write_samples(arguments, &playback, output.stream, result, &err) < 0)
		return fail(&err);
	section_notes(&errors, result);
	return EXIT_SUCCESS;
}

const struct command script_command = {
	.name = "script",
	.summary = "each sample of a recording, as text for other tools",
	.usage = "[-i FILE] [OPTIONS]",
	.examples = "tacho script | stackcollapse-perf.pl\n"
		    "tacho script -F +pid > profile.txt\n"
		    "tacho script -G -F time,ip,sym --comms server",
	.groups =
		(const struct option_group[]){
			{ "Input", input_option_specs, AT(playback) },
			{ "Input", symbol_option_specs, AT(playback) },
			{ "Output", script_option_specs },
			{ "Filters", filter_option_specs, AT(playback) },
			{ NULL },
		},
	.arguments_size = sizeof(struct script_arguments),
	.run = run_script,
};
