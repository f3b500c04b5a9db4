/* What the simulated kernel writes to an event's pages: samples, SPE packets and counter reads. */
#include <sys/mman.h>

#include "events.h"

#define PAGE ((size_t)getpagesize())
#define RING_SIZE (17 * PAGE)
#define EVERYWHERE(script) "{\"functions\": [{\"end\": \"0x7fffffffffffffff\", " script "}]}"
#define A_LOAD                                                                                     \
	"\"accesses\": [{\"ip\": \"0x401000\", \"address\": \"0x5000\", \"weight\": 300, "         \
	"\"data_source\": \"0x142\"}]"

static struct perf_event_mmap_page *map(int fd, size_t size)
{
	void *pages = NULL;

	assert_int_equal(kernel_mmap(fd, size, PROT_READ | PROT_WRITE, 0, &pages), 0);
	return pages;
}

static void run(int fd)
{
	kernel_ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	work(20);
	kernel_ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
}

/* The words after the record's header. */
static const uint64_t *record_at(const void *at, uint32_t type, size_t words)
{
	const struct perf_event_header *header = at;

	assert_int_equal(header->type, type);
	assert_int_equal(header->size, (1 + words) * sizeof(uint64_t));
	return (const uint64_t *)(header + 1);
}

static const uint64_t *first_record(const struct perf_event_mmap_page *page, uint32_t type,
				    size_t words)
{
	assert_true(page->data_head > 0);
	return record_at((const char *)page + PAGE, type, words);
}

#define SAMPLER(...) ATTR(.disabled = 1, .exclude_kernel = 1, __VA_ARGS__)

static void a_function_has_its_own_rates(void **state)
{
	boot("skylake-sp", EVERYWHERE("\"rates\": {\"0xc0\": 0.75}"));

	int fd = open_in(SAMPLER(CYCLES, .freq = 1, .sample_freq = 1000,
				 .sample_type = PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ,
				 .read_format = PERF_FORMAT_GROUP),
			 -1);

	open_in(ATTR(HARDWARE(PERF_COUNT_HW_INSTRUCTIONS), .exclude_kernel = 1), fd);

	struct perf_event_mmap_page *page = map(fd, RING_SIZE);

	run(fd);

	const uint64_t *sample = first_record(page, PERF_RECORD_SAMPLE, 4);

	assert_int_equal(sample[0], 3000000); /* a millisecond at 3 GHz */
	assert_float_equal((double)sample[2] / (double)sample[3], 4, 0.4);
	kernel_munmap(page, RING_SIZE);
}

static void a_precise_sample_has_its_access_and_branches(void **state)
{
	const uint64_t expected[] = { 0x401000, 0x5000, 1, 16, 32, 0, 300, 0x142 };

	boot("skylake-sp", EVERYWHERE(A_LOAD ", \"branches\": [{\"from\": 16, \"to\": 32}]"));

	int fd = open_in(SAMPLER(RAW(0x81d0), SAMPLED, .precise_ip = 2,
				 .branch_sample_type = PERF_SAMPLE_BRANCH_ANY,
				 .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR |
						PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_WEIGHT |
						PERF_SAMPLE_DATA_SRC),
			 -1);
	struct perf_event_mmap_page *page = map(fd, RING_SIZE);

	run(fd);
	assert_memory_equal(first_record(page, PERF_RECORD_SAMPLE, ARRAY_SIZE(expected)), expected,
			    sizeof(expected));
	kernel_munmap(page, RING_SIZE);
}

static void spe_fills_the_aux_buffer(void **state)
{
	static const uint8_t expected[] =
		"\xb0\x00\x10\x40\0\0\0\0\x80"	   /* the instruction */
		"\x49\x00\x52\x02\x00\x98\x2c\x01" /* a load; 300 cycles */
		"\xb2\x00\x50\0\0\0\0\0\0\x43\x00\x01";
	void *aux = NULL;

	boot("neoverse-v2",
	     "{\"capabilities\": \"\", \"functions\": [{\"end\": \"0x7fffffffffffffff\", " A_LOAD
	     "}]}");

	int fd = open_in(SAMPLER(.type = 9, SAMPLED), -1);
	struct perf_event_mmap_page *page = map(fd, RING_SIZE);

	page->aux_offset = RING_SIZE;
	page->aux_size = 2 * PAGE;
	assert_int_equal(kernel_mmap(fd, 2 * PAGE, PROT_READ | PROT_WRITE, RING_SIZE, &aux), 0);
	run(fd);

	const uint64_t *start = first_record(page, PERF_RECORD_ITRACE_START, 1);

	assert_int_equal(record_at(start + 1, PERF_RECORD_AUX, 3)[1], 64);
	assert_memory_equal(aux, expected, sizeof(expected));
	kernel_munmap(aux, 2 * PAGE);
	kernel_munmap(page, RING_SIZE);
}

/* The loop of perf_event_open(2). */
static uint64_t read_in_user_space(const volatile struct perf_event_mmap_page *page)
{
	uint64_t count;
	uint32_t lock;

	do {
		int unused = 64 - page->pmc_width;

		lock = page->lock;
		count = (uint64_t)page->offset;
		count += (uint64_t)((int64_t)(kernel_read_counter(page->index - 1) << unused) >>
				    unused);
	} while (page->lock != lock);
	return count;
}

static void user_space_reads_agree_with_the_kernels(void **state)
{
	boot("skylake-sp", "{\"pmus\": {\"cpu\": {\"moved_every\": 3}}}");

	int fd = open_in(ATTR(CYCLES), -1);
	struct perf_event_mmap_page *page = map(fd, PAGE);

	assert_int_equal(page->index, (1 << 30 | 1) + 1); /* the second fixed counter */
	for (int i = 0; i < 10; i++) {
		uint64_t before, between, after;

		kernel_read(fd, &before, sizeof(before));
		between = read_in_user_space(page);
		kernel_read(fd, &after, sizeof(after));
		assert_in_range(between, before + 1, after - 1);
	}
	kernel_munmap(page, PAGE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_function_has_its_own_rates),
		cmocka_unit_test(a_precise_sample_has_its_access_and_branches),
		cmocka_unit_test(spe_fills_the_aux_buffer),
		cmocka_unit_test(user_space_reads_agree_with_the_kernels),
	};

	return cmocka_run_group_tests(tests, NULL, close_all);
}
