#include "host/pmu.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <locale.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "host/files.h"

#define DEVICES "bus/event_source/devices"

int names_compare(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Names with a dot are left out: "energy-pkg.scale" only describes an event. */
static int list_directory(DIR *opened, struct arena *arena, struct names *names)
{
	auto_closedir DIR *dir = opened;

	for (const struct dirent *entry; dir && (entry = readdir(dir));) {
		if (strchr(entry->d_name, '.'))
			continue;

		const char *name = arena_string(arena, entry->d_name);

		if (!name || vec_push(names, name) < 0)
			return -ENOMEM;
	}
	vec_sort(names, names_compare);
	return 0;
}

int pmu_list_events(const char *pmu, struct arena *arena, struct names *names)
{
	return list_directory(host_open_dir(HOST_SYS, DEVICES "/%s/events", pmu), arena, names);
}

int pmu_list_terms(const char *pmu, struct arena *arena, struct names *names)
{
	return list_directory(host_open_dir(HOST_SYS, DEVICES "/%s/format", pmu), arena, names);
}

const struct names *pmus_names(struct pmus *pmus)
{
	if (!pmus->names.len &&
	    list_directory(host_open_dir(HOST_SYS, DEVICES), &pmus->arena, &pmus->names) < 0) {
		vec_free(&pmus->names);
		return NULL;
	}
	return &pmus->names;
}

bool pmu_exists(const char *name)
{
	int64_t type;

	return host_read_number(&type, HOST_SYS, DEVICES "/%s/type", name) == 0;
}

const struct pmu *pmus_find(struct pmus *pmus, const char *name)
{
	int64_t type;

	vec_for_each(known, &pmus->loaded)
		if (text_equal((*known)->name, name))
			return *known;
	if (host_read_number(&type, HOST_SYS, DEVICES "/%s/type", name) < 0)
		return NULL;

	struct pmu *pmu = arena_alloc(&pmus->arena, sizeof(*pmu));
	const char *copy = arena_string(&pmus->arena, name);

	if (!pmu || !copy || vec_push(&pmus->loaded, pmu) < 0)
		return NULL;
	pmu->name = copy;
	pmu->type = (uint32_t)type;
	/* Only core PMUs have "cpus"; it is empty if all cores of that type are switched off. */
	host_read_ids(&pmu->cpus, HOST_SYS, DEVICES "/%s/cpus", name);
	pmu->core = pmu->cpus.len || text_equal(name, "cpu");
	if (!pmu->core)
		pmu->shared = host_read_ids(&pmu->cpus, HOST_SYS, DEVICES "/%s/cpumask", name) == 0;
	return pmu;
}

size_t pmu_family_length(const char *name)
{
	const char *mark = strrchr(name, '_');
	bool numbered = mark && isdigit((unsigned char)mark[1]) &&
			!mark[1 + strspn(mark + 1, "0123456789abcdef")];

	return numbered ? (size_t)(mark - name) : strlen(name);
}

static bool name_stands_for(const char *name, const char *pmu)
{
	size_t length = pmu_family_length(pmu);

	return (strlen(name) == length && strncmp(name, pmu, length) == 0) ||
	       fnmatch(name, pmu, 0) == 0;
}

int pmus_match(struct pmus *pmus, const char *name, struct pmu_list *matches)
{
	const struct pmu *pmu = pmus_find(pmus, name);

	if (pmu)
		return vec_push(matches, pmu);

	const struct names *names = pmus_names(pmus);

	if (!names)
		return -ENOMEM;
	vec_for_each(known, names) {
		if (!name_stands_for(name, *known) &&
		    !name_stands_for(name, text_after(*known, "uncore_") ?: *known))
			continue;
		pmu = pmus_find(pmus, *known);
		if (pmu && vec_push(matches, pmu) < 0)
			return -ENOMEM;
	}
	return 0;
}

static int find_cores(struct pmus *pmus)
{
	const struct pmu *pmu = pmus_find(pmus, "cpu");

	if (pmu)
		return vec_push(&pmus->cores, pmu);

	const struct names *names = pmus_names(pmus);

	if (!names)
		return -ENOMEM;
	vec_for_each(name, names) {
		auto_close int cpus = host_open(HOST_SYS, DEVICES "/%s/cpus", *name);

		pmu = cpus < 0 ? NULL : pmus_find(pmus, *name);
		if (pmu && pmu->core && vec_push(&pmus->cores, pmu) < 0)
			return -ENOMEM;
	}
	return 0;
}

const struct pmu_list *pmus_cores(struct pmus *pmus)
{
	if (!pmus->cores_known && find_cores(pmus) < 0) {
		vec_free(&pmus->cores);
		return NULL;
	}
	pmus->cores_known = true;
	return &pmus->cores;
}

void pmus_free(struct pmus *pmus)
{
	vec_for_each(pmu, &pmus->loaded)
		vec_free(&(*pmu)->cpus);
	vec_free(&pmus->loaded);
	vec_free(&pmus->names);
	vec_free(&pmus->cores);
	arena_free(&pmus->arena);
	pmus->cores_known = false;
}

/* The kernel writes a decimal point whatever the locale of the program that we are part of. */
static double parse_scale(const char *text)
{
	locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
	double scale = strtod_l(text, NULL, plain);

	freelocale(plain);
	return scale;
}

static int read_event(const char *pmu, const char *name, struct pmu_event *event)
{
	char scale[128];
	ssize_t length = host_read(event->terms, sizeof(event->terms), HOST_SYS,
				   DEVICES "/%s/events/%s", pmu, name);

	if (length < 0)
		return (int)length;
	host_read(event->unit, sizeof(event->unit), HOST_SYS, DEVICES "/%s/events/%s.unit", pmu,
		  name);
	length =
		host_read(scale, sizeof(scale), HOST_SYS, DEVICES "/%s/events/%s.scale", pmu, name);
	event->scale = length > 0 ? parse_scale(scale) : 1;
	return 0;
}

int pmu_find_event(const char *pmu, const char *name, struct pmu_event *event)
{
	if (strchr(name, '.'))
		return -ENOENT;
	if (read_event(pmu, name, event) == 0)
		return 0;

	auto_closedir DIR *dir = host_open_dir(HOST_SYS, DEVICES "/%s/events", pmu);

	for (const struct dirent *entry; dir && (entry = readdir(dir));)
		if (strcasecmp(entry->d_name, name) == 0)
			return read_event(pmu, entry->d_name, event);
	return -ENOENT;
}

__u64 *pmu_config_word(struct perf_event_attr *attr, const char *name)
{
	if (text_equal(name, "config"))
		return &attr->config;
	if (text_equal(name, "config1"))
		return &attr->config1;
	return text_equal(name, "config2") ? &attr->config2 : NULL;
}

int pmu_set_term(const struct pmu *pmu, const char *term, uint64_t value,
		 struct perf_event_attr *attr, struct tacho_error *err)
{
	auto_vec struct ids bits = { 0 };
	char format[128]; /* "config:0-7,32-35" */

	if (host_read(format, sizeof(format), HOST_SYS, DEVICES "/%s/format/%s", pmu->name, term) <
	    0)
		return error_set(err, ENOENT, "the PMU %s has no term '%s'", pmu->name, term);

	char *ranges = format;
	__u64 *word = pmu_config_word(attr, strsep(&ranges, ":"));

	if (!word || !ranges || text_to_ids(ranges, &bits) < 0 || !bits.len ||
	    bits.at[bits.len - 1] >= 64)
		return error_set(err, ENOTSUP, "the term '%s' has a format that tacho cannot set",
				 term);
	if (bits.len < 64 && value >> bits.len)
		return error_set(err, ERANGE, "the term '%s' takes at most %#" PRIx64, term,
				 (UINT64_C(1) << bits.len) - 1);
	vec_for_each(bit, &bits) {
		*word = (*word & ~(UINT64_C(1) << *bit)) | (value & 1) << *bit;
		value >>= 1;
	}
	return 0;
}

int64_t pmu_capability(const struct pmu *pmu, const char *name)
{
	int64_t number;
	int status = host_read_number(&number, HOST_SYS, DEVICES "/%s/caps/%s", pmu->name, name);

	return status < 0 ? status : number;
}
