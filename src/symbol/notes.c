/* Why a binary has no names or no lines, and what the user can do. */
#include "base/text.h"
#include "symbol/binary.h"
#include "symbol/locate/debuginfod.h"
#include "symbol/locate/locate.h"

#define BRING_THE_FILES                                                                            \
	"run 'tacho pack' on the machine that made the recording, or copy its files into a "       \
	"directory and pass that to --symfs"

static const struct explanation {
	const char *missing;
	const char *cause;
	const char *remedy;
} explanations[] = {
	[TROUBLE_UNREADABLE] = {
		"function names",
		NULL,
		BRING_THE_FILES,
	},
	[TROUBLE_REPLACED] = {
		"function names or source lines",
		"the file has been replaced by another build since it ran",
		"record again, or put the old build at the same path under a directory and pass that to --symfs",
	},
	[TROUBLE_FOREIGN] = {
		"function names",
		"the recording may be of another machine, and has no build id to tell if the file here is the same",
		BRING_THE_FILES,
	},
	[TROUBLE_STRIPPED] = {
		"names for some functions",
		"it is stripped, so they are shown by their offset in the file",
		NULL,
	},
	[TROUBLE_OTHER_VDSO] = {
		"function names",
		"it belongs to another kernel than the running one, or to a 32-bit process",
		"run 'tacho pack' on the machine that made the recording",
	},
	[TROUBLE_OTHER_KERNEL] = {
		"function names",
		"the recording was made on another kernel than the running one",
		"on that machine, as root, run 'tacho pack', or copy /proc/kallsyms and pass the copy to --kallsyms",
	},
	[TROUBLE_HIDDEN_KERNEL] = {
		"function names",
		"the kernel hid its addresses from the user who read /proc/kallsyms",
		"run as root, with kernel.kptr_restrict below 2; or let every user see them: sudo sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1",
	},
	[TROUBLE_NO_JIT_MAP] = {
		"function names",
		"it did not list them in /tmp/perf-PID.map",
		"look for a \"perf map\" option of the program's runtime",
	},
	[TROUBLE_NO_DEBUG_INFO] = {
		"source lines",
		"it has no debug information for the code that ran",
		NULL,
	},
	[TROUBLE_DAMAGED_DEBUG_INFO] = {
		"source lines",
		"its debug information cannot be read",
		"build it again, or reinstall its debug symbols",
	},
	[TROUBLE_NO_KERNEL_IMAGE] = {
		"source lines",
		"no vmlinux file of this build was found",
		"install the kernel's debug symbols, or pass --debuginfod to a report",
	},
	[TROUBLE_NO_ALT_FILE] = {
		"source lines",
		"the debug file that it shares with other programs (.gnu_debugaltlink) is missing",
		"install all the debug symbols of its package",
	},
	[TROUBLE_NO_SPLIT_FILE] = {
		"inlined functions",
		"it was built with -gsplit-dwarf, and its .dwo files are missing; a .dwp file is not read in their place",
		"keep the .dwo files where the compiler wrote them, or build without -gsplit-dwarf",
	},
};

static bool is_packaged(const char *path)
{
	return locate_is_system_path(path) && !text_after(path, "/usr/local/");
}

static const char *debug_info_remedy(const struct binary *binary)
{
	if (text_equal(binary->path, VDSO_PATH))
		return "install the kernel's debug symbols";
	if (is_packaged(binary->path))
		return "install its package's debug symbols (-dbgsym, -dbg or -debuginfo)";
	return "build it with -g (Cargo: debug = true) and do not strip it";
}

static const char *describe_binary(const struct binary *binary, struct arena *scratch)
{
	if (binary->kind == BINARY_JIT)
		return arena_printf(scratch, "the code that process %d generated", binary->jit.pid);
	return binary->kind == BINARY_KERNEL ? "the kernel" : text_basename(binary->path);
}

static const char *describe_error(int error)
{
	switch (error) {
	case ENOEXEC:
		return "it is not an ELF file";
	case ENODATA:
		return "it lists no symbols";
	case EFBIG:
		return "it is past the limits on size";
	case EINVAL:
		return "it is not a regular file";
	default:
		return strerror(error);
	}
}

static void add_note(const struct binary *binary, enum trouble trouble, struct result *result)
{
	auto_call(arena_free) struct arena scratch = { 0 };
	struct explanation note = explanations[trouble];
	const char *subject = describe_binary(binary, &scratch);

	if (trouble == TROUBLE_UNREADABLE) {
		note.cause = arena_printf(
			&scratch, "cannot read %s%s: %s",
			binary->kind == BINARY_FILE ? binary->store->options.symfs : "",
			binary->path, describe_error(binary->error));
		if (binary->kind == BINARY_KERNEL)
			note.remedy = explanations[TROUBLE_OTHER_KERNEL].remedy;
		else if (binary->error == EACCES)
			note.remedy = "run as a user who may read it";
	}
	if (trouble == TROUBLE_NO_JIT_MAP && binary->store->compiler) {
		note.missing =
			arena_printf(&scratch, "names of %s functions", binary->store->compiler->language) ?:
				note.missing;
		note.remedy = binary->store->compiler->remedy;
	}
	if (trouble == TROUBLE_STRIPPED && binary->lines_trouble == TROUBLE_NO_DEBUG_INFO)
		note.missing = "source lines, and no names for some functions,";

	const char *summary =
		subject ? arena_printf(&scratch, "no %s in %s", note.missing, subject) : NULL;

	if (summary && note.cause)
		result_note(result, summary, note.cause, note.remedy ?: debug_info_remedy(binary));
}

static void add_store_notes(const struct symbols *store, struct result *result)
{
	if (store->pack.damaged)
		result_note(result, "some of the files packed with the recording cannot be read",
			    "that part of the recording is damaged, or past the limit of 16 GiB",
			    "copy it or pack it again");
	if (store->debuginfod_missing)
		result_note(result, "nothing was fetched from debuginfod", debuginfod_absence.cause,
			    debuginfod_absence.remedy);
	else if (store->options.debuginfod && !(getenv("DEBUGINFOD_URLS") ?: "")[0])
		result_note(result, "nothing was fetched from debuginfod",
			    "DEBUGINFOD_URLS names no server",
			    "set DEBUGINFOD_URLS to your distribution's server");
}

static void add_interpreter_note(const struct binary *binary, struct result *result)
{
	const struct runtime *runtime = runtime_of(binary->path);

	if (runtime && runtime->kind == RUNTIME_INTERPRETS && binary->functions_read &&
	    !binary->store->has_jit_map)
		result_note(result,
			    result_printf(result, "no names of %s functions", runtime->language),
			    "the samples fall in the interpreter, which was not asked to name them",
			    runtime->remedy);
}

static void add_withheld_note(const struct binary *binary, struct result *result)
{
	if (binary->withheld_source)
		result_note(result, result_printf(result, "no text of %s", binary->withheld_source),
			    "the program or the recording that names it may be another user's, and "
			    "it is no source file that they can read",
			    "if you trust them, make both your own with chown, or have them run "
			    "'tacho pack'");
}

void binary_add_notes(const struct binary *binary, struct result *result)
{
	if (binary->kernel.reading) /* nothing has been looked up */
		return;

	enum trouble lines = binary->lines_trouble;

	add_store_notes(binary->store, result);
	add_interpreter_note(binary, result);
	add_withheld_note(binary, result);
	/* Every program has a little code without lines, such as its PLT. */
	if (!lines && binary->places_with_lines * 2 < binary->frames.len)
		lines = TROUBLE_NO_DEBUG_INFO;
	if (binary->names_trouble)
		add_note(binary, binary->names_trouble, result);
	if (lines && !(lines == TROUBLE_NO_DEBUG_INFO && binary->names_trouble == TROUBLE_STRIPPED))
		add_note(binary, lines, result);
}
