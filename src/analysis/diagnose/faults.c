#include "analysis/diagnose/faults.h"

#include <sys/mman.h>

#include "base/clock.h"
#include "base/figure.h"
#include "base/text.h"

#define LEAST_SECONDS 0.02
#define LEAST_PERCENT 10
#define LEAST_FAULTS 1000
#define LEAST_PLACE_PERCENT 20 /* of the faults */

#define TRIAL_PAGES 128
#define TRIALS 3

/* The CPU time for one fresh page: to fault it in, clear it and give it back. 0 if unknown. */
static double time_one_fault(void)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE), size = TRIAL_PAGES * page;
	uint64_t start = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		return 0;
	madvise(memory, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += page)
		((volatile char *)memory)[at] = 1;
	munmap(memory, size);
	return ns_to_seconds(clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start) / TRIAL_PAGES;
}

double faults_estimate_seconds(const struct timeline *timeline)
{
	const struct usage *total = &timeline->total;

	if (total->faults < LEAST_FAULTS || total->kernel < LEAST_SECONDS)
		return 0;

	double cheapest = time_one_fault();

	for (int trial = 1; trial < TRIALS; trial++)
		cheapest = min_of(cheapest, time_one_fault());
	return min_of(cheapest * (double)total->faults, total->kernel);
}

bool faults_matter(const struct time_split *split)
{
	return split->faults >= LEAST_SECONDS &&
	       time_percent_unqueued(split, split->faults) >= LEAST_PERCENT;
}

void faults_add_finding(const struct time_split *split, const char *event, struct result *result)
{
	const struct row *place =
		table_find_row(result_find_table(result, "profile"), "event", event);
	struct finding finding = {
		.kind = "page-faults",
		.summary = result_printf(result, "%s page faults cost about %s of kernel time.",
					 figure_count((double)split->timeline->total.faults).text,
					 figure_seconds(split->faults).text),
		.advice = "Each fresh page faults once. Reuse buffers and processes, keep freed "
			  "memory (MALLOC_TRIM_THRESHOLD_ and MALLOC_MMAP_THRESHOLD_), or use huge "
			  "pages (GLIBC_TUNABLES=glibc.malloc.hugetlb=1, or madvise).",
		.percent = time_percent(split, split->faults),
		.quality = QUALITY_ESTIMATED,
	};

	if (row_text(place, "symbol") && row_number(place, "percent") >= LEAST_PLACE_PERCENT) {
		const char *line = "";

		finding.symbol = row_text(place, "symbol");
		finding.file = row_text(place, "file");
		if (finding.file) {
			finding.line = (unsigned int)row_number(place, "line");
			line = result_printf(result, " (%s:%u)", text_basename(finding.file),
					     finding.line);
		}
		finding.summary = result_printf(
			result, "%s %s of them are in %s%s.", finding.summary,
			figure_percent(row_number(place, "percent")).text, finding.symbol, line);
	}
	result_add_finding(result, &finding);
}
