#include "resolve/modules.h"

#include <limits.h>

#include "base/text.h"

static struct build_id find_id(const struct recording *recording, const char *path,
			       const struct recorded_id *mapped)
{
	const struct recorded_file *file = recording_find_file(recording, path);
	const struct recorded_id *known = mapped->size || !file ? mapped : &file->id;
	struct build_id id = { .size = known->size };

	memcpy(id.bytes, known->bytes, known->size);
	return id;
}

/* Recorders list the kernel's image before its modules, and the first identity is what counts. */
static struct binary *kernel_binary(struct modules *modules, const struct record_map *map)
{
	const char *anchor = text_after(map->path, RECORDED_KERNEL);
	struct kernel_identity identity = { 0 };

	if (!modules->live) {
		identity.id = find_id(modules->recording, RECORDED_KERNEL, &map->id);
		identity.release = modules->recording->kernel_release;
		identity.anchor = anchor && *anchor ? intern_string(&modules->names, anchor) : NULL;
		identity.anchor_address = map->offset;
	}
	return symbols_kernel(modules->symbols, &identity);
}

/* ".../snd-hda.ko.xz" is "[snd_hda]", as the kernel knows it. */
static const char *kernel_name(struct modules *modules, const char *path)
{
	const char *file = text_basename(path);
	const char *suffix = strstr(file, ".ko");
	char name[NAME_MAX];

	if (text_after(path, RECORDED_KERNEL))
		file = RECORDED_KERNEL;
	if (!suffix)
		return intern_string(&modules->names, file);
	snprintf(name, sizeof(name), "[%.*s]", (int)(suffix - file), file);
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return intern_string(&modules->names, name);
}

/* What the kernel calls memory that no file backs. */
static bool is_anonymous(const char *path)
{
	static const char *const prefixes[] = { "//anon", "/dev/zero", "/anon_hugepage", "/memfd:",
						"/SYSV",  "[anon:",    "[heap]",	 "[stack" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (text_after(path, prefixes[i]))
			return true;
	return false;
}

int modules_map(struct modules *modules, const struct record *record, struct mapping *mapping)
{
	const struct record_map *map = &record->map;
	struct module module;

	*mapping = (struct mapping){ .start = map->start, .place = map->start };
	if (__builtin_add_overflow(map->start, map->size, &mapping->end))
		mapping->end = UINT64_MAX;
	if (record_in_kernel(record)) {
		module.name = kernel_name(modules, map->path);
		module.binary = kernel_binary(modules, map);
		if (!map->size && text_after(map->path, RECORDED_KERNEL))
			mapping->end = UINT64_MAX; /* its addresses were hidden from the recorder */
	} else if (is_anonymous(map->path)) {
		module.name = intern_string(&modules->names, "[JIT]");
		module.binary = symbols_jit(modules->symbols, record->task.pid);
	} else {
		struct build_id id = find_id(modules->recording, map->path, &map->id);

		module.name = intern_string(&modules->names, text_basename(map->path));
		module.binary = symbols_file(modules->symbols, map->path, &id,
					     modules->live ? record->task.pid : 0);
		mapping->place = map->offset;
	}
	if (!module.name || !module.binary)
		return -ENOMEM;

	int64_t index = intern_bytes(&modules->known, &module, sizeof(module));

	if (index < 0)
		return -ENOMEM;
	mapping->module = modules->known.items.at[index].bytes;
	return 0;
}

void modules_free(struct modules *modules)
{
	intern_free(&modules->names);
	intern_free(&modules->known);
}
