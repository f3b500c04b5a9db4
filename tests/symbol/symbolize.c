/*
 * Lets tests compare the symbol layer with binutils.
 *
 *	symbolize [OPTION...] FILE|[vdso]|[kernel]|[jit] < places
 *
 * Answers each hexadecimal place with a line of JSON as soon as it is read. The result at the end
 * holds the notes and the build id.
 */
#include <getopt.h>
#include <json-c/json.h>

#include "base/text.h"
#include "result/json.h"
#include "symbol/symbol.h"

struct request {
	struct symbols_options options;
	struct kernel_identity identity;
	pid_t pid;
	bool names_only;
};

static struct build_id parse_id(const char *hex)
{
	struct build_id id = { 0 };

	for (; hex[0] && hex[1] && id.size < BUILD_ID_LIMIT; hex += 2)
		id.bytes[id.size++] = (uint8_t)strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16);
	return id;
}

static struct request parse_options(int argc, char **argv)
{
	static const struct option options[] = {
		{ "symfs", required_argument, NULL, 's' },
		{ "kallsyms", required_argument, NULL, 'k' },
		{ "debuginfod", no_argument, NULL, 'd' },
		{ "foreign", no_argument, NULL, 'f' },
		{ "id", required_argument, NULL, 'i' },
		{ "release", required_argument, NULL, 'r' },
		{ "text", required_argument, NULL, 't' },
		{ "pid", required_argument, NULL, 'p' },
		{ "names-only", no_argument, NULL, 'n' },
		{ 0 },
	};
	struct request request = { .identity.anchor = "_text" };

	for (int option; (option = getopt_long(argc, argv, "", options, NULL)) > 0;) {
		if (option == 's')
			request.options.symfs = optarg;
		else if (option == 'k')
			request.options.kallsyms = optarg;
		else if (option == 'd')
			request.options.debuginfod = true;
		else if (option == 'f')
			request.options.foreign = true;
		else if (option == 'i')
			request.identity.id = parse_id(optarg);
		else if (option == 'r')
			request.identity.release = optarg;
		else if (option == 't')
			request.identity.anchor_address = strtoull(optarg, NULL, 16);
		else if (option == 'p')
			request.pid = (pid_t)strtol(optarg, NULL, 10);
		else if (option == 'n')
			request.names_only = true;
		else
			exit(2);
	}
	return request;
}

static void set_text(json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, text ? json_object_new_string(text) : NULL);
}

static void set_number(json_object *object, const char *key, uint64_t number)
{
	json_object_object_add(object, key, json_object_new_uint64(number));
}

static json_object *describe_frames(struct symbols *symbols, const struct source_frame *frame)
{
	const struct source_frame *own = source_own_frame(frame);
	json_object *frames = json_object_new_array();

	for (; frame; frame = frame->caller) {
		json_object *entry = json_object_new_object();

		set_text(entry, "function", frame->function);
		set_text(entry, "file", frame->file);
		set_number(entry, "line", frame->line);
		if (frame == own)
			set_text(entry, "own", symbols_line_text(symbols, own->file, own->line));
		json_object_array_add(frames, entry);
	}
	return frames;
}

static void answer(struct symbols *symbols, struct binary *binary, uint64_t place, bool names_only)
{
	struct function *function = binary_function(binary, place);
	json_object *object = json_object_new_object();

	set_text(object, "name", function ? function_name(binary, function) : NULL);
	if (function) {
		set_number(object, "start", function->start);
		set_number(object, "size", function->size);
		set_text(object, "module", function->module);
	}
	if (!names_only)
		json_object_object_add(object, "frames",
				       describe_frames(symbols, binary_source(binary, place)));
	puts(json_object_to_json_string(object));
	fflush(stdout);
	json_object_put(object);
}

int main(int argc, char **argv)
{
	struct request request = parse_options(argc, argv);
	auto_symbols struct symbols *symbols = symbols_new(&request.options);
	auto_result struct result *result = result_new("symbolize");
	const char *path = argv[optind];
	struct binary *binary;
	struct build_id id = { 0 };
	char line[32];

	if (!path)
		return 2;
	if (text_equal(path, "[kernel]")) {
		binary = symbols_kernel(symbols, &request.identity);
		id = build_id_of_kernel();
	} else if (text_equal(path, "[jit]")) {
		binary = symbols_jit(symbols, request.pid);
	} else {
		binary = symbols_file(symbols, path, &request.identity.id, request.pid);
		id = text_equal(path, "[vdso]") ? build_id_of_vdso() : build_id_of_file(path);
	}
	binary_read_ahead(binary);
	while (fgets(line, sizeof(line), stdin))
		answer(symbols, binary, strtoull(line, NULL, 16), request.names_only);
	binary_add_notes(binary, result);
	row_set_text(result_top(result), "build_id", build_id_text(&id).text);
	return result_write_json(result, stdout) < 0;
}
