/* A line of JSON for each perf_event_open(), so that tests can check what was asked for. */
#include "base/cleanup.h"
#include "model.h"

static void add(struct json_object *line, const char *key, int64_t number)
{
	json_object_object_add(line, key, json_object_new_int64(number));
}

#define ADD_ATTR(line, attr, field)                                                                \
	json_object_object_add(line, #field, json_object_new_uint64((attr)->field))

static void add_attr(struct json_object *line, const struct perf_event_attr *attr)
{
	ADD_ATTR(line, attr, type);
	ADD_ATTR(line, attr, config);
	ADD_ATTR(line, attr, config1);
	ADD_ATTR(line, attr, config2);
	ADD_ATTR(line, attr, freq);
	ADD_ATTR(line, attr, sample_period);
	ADD_ATTR(line, attr, sample_type);
	ADD_ATTR(line, attr, read_format);
	ADD_ATTR(line, attr, aux_watermark);
	ADD_ATTR(line, attr, precise_ip);
	ADD_ATTR(line, attr, disabled);
	ADD_ATTR(line, attr, enable_on_exec);
	ADD_ATTR(line, attr, inherit);
	ADD_ATTR(line, attr, pinned);
	ADD_ATTR(line, attr, exclude_user);
	ADD_ATTR(line, attr, exclude_kernel);
	ADD_ATTR(line, attr, exclude_hv);
	ADD_ATTR(line, attr, exclude_guest);
}

void log_open(const struct sim_event *event, int group_fd, int status)
{
	const char *path = getenv("TACHO_SIM_LOG");

	if (!path)
		return;

	auto_fclose FILE *file = fopen(path, "ae");
	struct json_object *line = json_object_new_object();

	if (!file)
		sim_fail("cannot append to %s", path);
	add_attr(line, &event->attr);
	add(line, "pid", event->pid);
	add(line, "cpu", event->cpu);
	add(line, "group_fd", group_fd);
	add(line, "status", status);
	json_object_object_add(line, "pmu",
			       event->pmu ? json_object_new_string(event->pmu->name) : NULL);
	fprintf(file, "%s\n", json_object_to_json_string(line));
	json_object_put(line);
}
