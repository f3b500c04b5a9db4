#include "stream/recording.h"

#include <errno.h>
#include <string.h>

int recording_add_event(struct recording *recording, const struct perf_event_attr *attr,
			const char *name)
{
	struct recorded_event event = { *attr, intern_string(&recording->texts, name) };

	return event.name ? vec_push(&recording->events, event) : -ENOMEM;
}

int recording_add_id(struct recording *recording, uint32_t event, uint64_t id)
{
	struct map_entry *entry = map_put(&recording->event_by_id, id);

	if (!entry)
		return -ENOMEM;
	entry->number = event;
	return vec_push(&recording->events.at[event].ids, id);
}

int recording_add_file(struct recording *recording, const struct recorded_file *file)
{
	struct recorded_file copy = *file;

	if (recording_find_file(recording, file->path))
		return 0;
	if (vec_reserve(&recording->files, recording->files.len + 1) < 0)
		return -ENOMEM;
	copy.path = intern_string(&recording->paths, file->path);
	return copy.path ? vec_push(&recording->files, copy) : -ENOMEM;
}

const struct recorded_file *recording_find_file(const struct recording *recording, const char *path)
{
	int64_t index = intern_find(&recording->paths, path, strlen(path));

	return index < 0 ? NULL : &recording->files.at[index];
}

struct span recording_feature(const struct recording *recording, unsigned int bit)
{
	const struct map_entry *entry = map_find(&recording->raw_features, bit);

	if (!entry)
		return (struct span){ "", 0 };

	const struct interned *kept = &recording->texts.items.at[entry->number];

	return (struct span){ kept->bytes, kept->size };
}

int recording_set_feature(struct recording *recording, unsigned int bit, const void *bytes,
			  size_t size)
{
	int64_t number = intern_bytes(&recording->texts, bytes, size);
	struct map_entry *entry = number < 0 ? NULL : map_put(&recording->raw_features, bit);

	if (!entry)
		return -ENOMEM;
	entry->number = (uint64_t)number;
	return 0;
}

void recording_free(struct recording *recording)
{
	vec_for_each(event, &recording->events)
		vec_free(&event->ids);
	vec_free(&recording->events);
	map_free(&recording->event_by_id);
	vec_free(&recording->files);
	intern_free(&recording->paths);
	vec_free(&recording->command_line);
	map_free(&recording->raw_features);
	intern_free(&recording->texts);
	*recording = (struct recording){ 0 };
}
