/*
 * The input as a table of each format, as a map file, as a CPU id and as an event's spelling. The
 * tables are put in a directory of links to one file that holds the input.
 */
#include <fcntl.h>
#include <sys/stat.h>

#include "event/tables/cpu_id.h"
#include "event/tables/inventory.h"
#include "event/tables/mapfile.h"
#include "event/tables/metric.h"
#include "fuzz.h"

#define CPU "GenuineIntel-6-55-4"

static char root[] = "/tmp/tacho-fuzz-XXXXXX";
static int root_fd = -1;
static const char *const links[] = { "x86/any/table.json", "intel/" CPU "-metrics.json",
				     "intel/" CPU "-core.json" };
static const char *const directories[] = { "x86", "x86/any", "intel" };

static void remove_tree(void)
{
	unlinkat(root_fd, "x86/" MAPFILE_NAME, 0);
	for (size_t i = 0; i < ARRAY_SIZE(links); i++)
		unlinkat(root_fd, links[i], 0);
	for (size_t i = ARRAY_SIZE(directories); i-- > 0;)
		unlinkat(root_fd, directories[i], AT_REMOVEDIR);
	rmdir(root);
}

static void make_tree(const char *input)
{
	bool made = mkdtemp(root) && (root_fd = open(root, O_DIRECTORY | O_CLOEXEC)) >= 0;

	for (size_t i = 0; i < ARRAY_SIZE(directories); i++)
		made = made && mkdirat(root_fd, directories[i], 0700) == 0;
	for (size_t i = 0; i < ARRAY_SIZE(links); i++)
		made = made && symlinkat(input, root_fd, links[i]) == 0;

	auto_close int map = openat(root_fd, "x86/" MAPFILE_NAME, O_WRONLY | O_CREAT, 0600);

	if (!made || dprintf(map, CPU ",v1,any,core\n") < 0 || atexit(remove_tree) != 0)
		abort();
}

static void use_tables(const char *folder, const char *spelling)
{
	auto_result struct result *result = result_new("tables");
	auto_vec struct table_events located = { 0 };
	auto_vec struct metric_list metrics = { 0 };
	auto_tables struct tables *tables = NULL;
	const struct table_event *event;
	char directory[64];

	snprintf(directory, sizeof(directory), "%s/%s", root, folder);
	if (tables_open(&(struct tables_options){ CPU, .directory = directory }, &tables, NULL) < 0)
		abort();
	tables_find_event(tables, spelling, NULL, &event, NULL);
	tables_inventory(tables, result, NULL);
	tables_find_metrics(tables, "TopdownL1", &metrics, NULL);
	vec_for_each(metric, &metrics)
		metric_locate_events(tables, *metric, &located, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *input = fuzz_file(data, size);
	auto_free char *text = fuzz_text(data, size);
	auto_vec struct map_rows rows = { 0 };
	auto_tables struct tables *built_in = NULL;
	const struct table_event *event;
	char id[CPU_ID_SIZE];

	if (root_fd < 0)
		make_tree(input);
	use_tables("x86", "A.B");
	use_tables("intel", "A.B:c1");
	if (tables_open(&(struct tables_options){ "GenuineIntel-6-97", .directory = root },
			&built_in, NULL) == 0)
		tables_find_event(built_in, text, NULL, &event, NULL);
	cpu_id_normalise(text, id, NULL);
	mapfile_parse(text, &rows, NULL);
	vec_for_each(row, &rows)
		cpu_id_matches(row->pattern, CPU);
	return 0;
}
