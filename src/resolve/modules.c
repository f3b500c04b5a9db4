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

/* The image's build id is listed under the path of vmlinux if the recorder found that file. */
static const char *kernel_image_path(const struct recording *recording)
{
	vec_for_each(file, &recording->files)
		if (file->kernel && text_after(text_basename(file->path), "vmlinux"))
			return file->path;
	return RECORDED_KERNEL;
}

/* Recorders list the kernel's image before its modules, and the first identity is what counts. */
static struct binary *kernel_binary(struct modules *modules, const struct record_map *map)
{
	const char *anchor = text_after(map->path, RECORDED_KERNEL);
	struct kernel_identity identity = { 0 };

	if (modules->kernel_name)
		return symbols_kernel(modules->symbols, NULL);

	const char *image = kernel_image_path(modules->recording);

	modules->kernel_name =
		text_equal(image, RECORDED_KERNEL) ? RECORDED_KERNEL : "[kernel.vmlinux]";
	if (!modules->live) {
		identity.id = find_id(modules->recording, image, &map->id);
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
		file = modules->kernel_name;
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

static bool is_system_code(const struct record *record)
{
	const char *path = record->map.path;

	return record_in_kernel(record) || path[0] == '[' ||
	       (text_after(text_after(path, "/usr") ?: path, "/lib") && strstr(path, ".so"));
}

int modules_map(struct modules *modules, const struct record *record, struct mapping *mapping)
{
	const struct record_map *map = &record->map;
	struct module module;

	memset(&module, 0, sizeof(module)); /* its padding is part of a key */
	*mapping = (struct mapping){
		.start = map->start,
		.end = map->start + min_of(map->size, UINT64_MAX - map->start),
		.place = map->start,
		.path = intern_string(&modules->names, map->path),
		.offset = map->offset,
		.device = map->device,
		.inode = map->inode,
		.shared = map->shared,
	};
	if (!mapping->path || !map->executable)
		return mapping->path ? 0 : -ENOMEM;
	if (record_in_kernel(record)) {
		module.binary = kernel_binary(modules, map);
		module.name = module.path = kernel_name(modules, map->path);
		if (!map->size && text_after(map->path, RECORDED_KERNEL))
			mapping->end = UINT64_MAX; /* its addresses were hidden from the recorder */
	} else if (is_anonymous(map->path)) {
		module.name = module.path = intern_string(&modules->names, "[JIT]");
		module.binary = symbols_jit(modules->symbols, record->task.pid);
	} else {
		struct build_id id = find_id(modules->recording, map->path, &map->id);

		module.name = intern_string(&modules->names, text_basename(map->path));
		module.path = mapping->path;
		module.binary = symbols_file(modules->symbols, map->path, &id,
					     modules->live ? record->task.pid : 0);
		mapping->place = map->offset;
		if (module.binary)
			binary_expect_inode(module.binary, map->inode);
	}
	module.shows_inlined = modules->all_inlined || !is_system_code(record);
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
