#include "base/error.h"
#include "event/tables/handle.h"
#include "host/machine.h"

static int identify(struct tables *tables, const char *given, struct tacho_error *err)
{
	struct cpu_identity own = machine_cpu();

	tables->foreign = given != NULL;
	if (given)
		return cpu_id_normalise(given, tables->cpu_id, err);
	if (cpu_id_normalise(sources_cpu_override() ?: own.id, tables->cpu_id, NULL) < 0)
		text_copy(tables->cpu_id, CPU_ID_SIZE,
			  text_equal(own.arch, "aarch64") ? "0x0" : "unknown");
	return 0;
}

static int make_shelves(struct tables *tables, struct tacho_error *err)
{
	size_t count = tables->sources.len;

	if (!vec_extend(&tables->shelves, count + 1))
		return error_no_memory(err);
	for (size_t i = 0; i <= count; i++) {
		tables->shelves.at[i].source = i < count ? &tables->sources.at[i] : &tables->models;
		tables->shelves.at[i].arena = &tables->arena;
	}
	return 0;
}

int tables_open(const struct tables_options *options, struct tables **opened,
		struct tacho_error *err)
{
	auto_tables struct tables *tables = calloc(1, sizeof(*tables));

	if (!tables)
		return error_no_memory(err);
	tables->options = *options;

	int status = identify(tables, options->cpu_id, err);

	if (status == 0)
		status = constants_set(tables, options, err) ?: cores_describe(tables, err);
	if (status == 0 && !options->built_in_only)
		status = sources_find(tables->cpu_id, options->directory, &tables->arena,
				      &tables->sources, err);
	if (status == 0)
		status = make_shelves(tables, err);
	if (status == 0)
		*opened = take_pointer(tables);
	return status;
}

void tables_close(struct tables *tables)
{
	if (!tables)
		return;
	metrics_free(tables);
	vec_for_each(shelf, &tables->shelves)
		shelf_free(shelf);
	vec_free(&tables->shelves);
	sources_free(&tables->sources);
	vec_free(&tables->models.files);
	vec_free(&tables->constants);
	vec_free(&tables->cores);
	vec_free(&tables->events);
	intern_free(&tables->meanings);
	pmus_free(&tables->pmus);
	arena_free(&tables->arena);
	free(tables);
}

const char *tables_cpu_id(const struct tables *tables)
{
	return tables->cpu_id;
}

bool tables_smt(const struct tables *tables)
{
	return tables->smt;
}

const struct core_types *tables_core_types(const struct tables *tables)
{
	return &tables->cores;
}
