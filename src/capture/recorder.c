#include "capture/recorder.h"

#include <sys/utsname.h>

#include "base/error.h"
#include "base/figure.h"
#include "capture/sampling/existing.h"
#include "capture/sampling/tracing_data.h"
#include "host/files.h"
#include "host/machine.h"
#include "result/json.h"

/* "GenuineIntel-6-55-4" is "GenuineIntel,6,85,4" to perf. A MIDR is the same to both. */
static const char *spell_cpu_id(struct recording *recording, char *id)
{
	char *dash = strchr(id, '-');
	char spelled[96];

	if (!dash)
		return intern_string(&recording->texts, id);
	*dash = '\0';

	unsigned long family = strtoul(dash + 1, &dash, 10);
	unsigned long model = *dash ? strtoul(dash + 1, &dash, 16) : 0;
	unsigned long stepping = *dash ? strtoul(dash + 1, NULL, 16) : 0;

	snprintf(spelled, sizeof(spelled), "%s,%lu,%lu,%lu", id, family, model, stepping);
	return intern_string(&recording->texts, spelled);
}

static void describe_machine(struct recording *recording)
{
	struct cpu_identity cpu = machine_cpu();
	struct utsname system;

	if (uname(&system) == 0) {
		recording->host = intern_string(&recording->texts, system.nodename);
		recording->kernel_release = intern_string(&recording->texts, system.release);
	}
	recording->architecture = cpu.arch;
	if (cpu.name[0])
		recording->cpu_name = intern_string(&recording->texts, cpu.name);
	if (cpu.id[0])
		recording->cpu_id = spell_cpu_id(recording, cpu.id);
	recording->cpus_possible = (uint32_t)sysconf(_SC_NPROCESSORS_CONF);
	recording->cpus_online = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
}

static int describe_command_line(struct recording *recording)
{
	auto_free char *words = NULL;
	ssize_t size = host_read_all(&words, HOST_TASKS, "self/cmdline");

	for (ssize_t at = 0; at < size; at += (ssize_t)strlen(words + at) + 1) {
		const char *word = intern_string(&recording->texts, words + at);

		if (!word || vec_push(&recording->command_line, word) < 0)
			return -ENOMEM;
	}
	return 0;
}

static int store_result(struct recording *recording, const struct result *result)
{
	auto_free char *json = NULL;
	size_t size;
	FILE *memory = open_memstream(&json, &size);

	if (!memory)
		return -ENOMEM;

	int status = result_write_json(result, memory);

	if (fclose(memory) != 0 || status < 0)
		return -ENOMEM;
	recording->result_json = intern_string(&recording->texts, json);
	return recording->result_json ? 0 : -ENOMEM;
}

/* What the file says of its run until recorder_finish() replaces it. */
static int store_warning(struct recording *recording)
{
	auto_result struct result *result = result_new("record");

	if (!result)
		return -ENOMEM;
	result_note(result, "The recording is unfinished; it shows the run only up to some point.",
		    "The recorder was killed, could not write, or is still running.",
		    "Record again to see the whole run, and how much of it was sampled.");
	return store_result(recording, result);
}

int recorder_open(struct recorder *recorder, struct capture *capture, const char *path,
		  struct tacho_error *err)
{
	struct recording *recording = capture_recording(capture);

	recorder->capture = capture;
	recorder->path = path;
	describe_machine(recording);
	if (describe_command_line(recording) < 0 || tracing_data_describe(recording) < 0 ||
	    store_warning(recording) < 0)
		return error_no_memory(err);
	return writer_open(path, recording, &recorder->writer, err);
}

static int add_file(struct recording *recording, const struct record *record)
{
	struct recorded_file file = { record->map.path, record->map.id, record_in_kernel(record) };

	if (text_after(file.path, RECORDED_KERNEL))
		file.path = RECORDED_KERNEL;
	if (recording_find_file(recording, file.path))
		return 0;
	if (!file.id.size)
		file.id = existing_build_id(record);
	return recording_add_file(recording, &file);
}

static int take_record(void *context, const struct record *record, struct tacho_error *err)
{
	struct recorder *recorder = context;
	struct record_sink file = writer_sink(recorder->writer);

	if (record->kind == RECORD_MAP && !(record->misc & PERF_RECORD_MISC_MMAP_DATA) &&
	    add_file(capture_recording(recorder->capture), record) < 0)
		return error_no_memory(err);

	int status =
		recorder->tee.take ? recorder->tee.take(recorder->tee.context, record, err) : 0;

	return status < 0 ? status : file.take(file.context, record, err);
}

int recorder_write(struct recorder *recorder, struct tacho_error *err)
{
	int status = capture_drain(recorder->capture,
				   &(struct record_sink){ take_record, recorder }, err);

	if (status < 0 || clock_now_ns() < recorder->next_flush_ns)
		return status;
	recorder->next_flush_ns = clock_now_ns() + RECORDER_INTERVAL_NS / 2;
	return writer_flush(recorder->writer, err);
}

static void describe_file(const struct recorder *recorder, struct result *result)
{
	const struct writer_totals *totals = writer_totals(recorder->writer);
	struct row *file = row_child(result_top(result), "file");

	row_set_text(file, "path", recorder->path);
	row_set_count(file, "bytes", totals->bytes);
	row_set_text(file, "previous", totals->previous);
}

int recorder_finish(struct recorder *recorder, struct result *result, struct tacho_error *err)
{
	int status = capture_stop(recorder->capture, &(struct record_sink){ take_record, recorder },
				  err);

	if (status < 0)
		return status;
	capture_describe(recorder->capture, result);
	if (store_result(capture_recording(recorder->capture), result) < 0)
		return error_no_memory(err);
	status = writer_flush(recorder->writer, err);
	describe_file(recorder, result);
	return status;
}

static int discard(void *context, const struct record *record, struct tacho_error *err)
{
	return 0;
}

void recorder_abandon(struct recorder *recorder, struct tacho_error *err)
{
	const struct writer_totals *totals = writer_totals(recorder->writer);
	char remedy[sizeof(err->remedy)];

	capture_stop(recorder->capture, &(struct record_sink){ discard }, NULL);
	if (!totals->bytes)
		return;
	text_copy(remedy, sizeof(remedy), err->remedy);
	error_remedy(err, "the file keeps its first %s samples%s%s",
		     figure_count((double)totals->samples).text, remedy[0] ? "; " : "", remedy);
}

void recorder_close(struct recorder *recorder)
{
	if (recorder->writer)
		writer_free(take_pointer(recorder->writer));
}
