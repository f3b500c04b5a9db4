/* The user-space read, on pages that change at scripted moments. */
#include "count/page.h"
#include "unit.h"

uint64_t scripted_counter(uint32_t counter) __asm__("__wrap_kernel_read_counter");
uint64_t scripted_ticks(void) __asm__("__wrap_kernel_read_ticks");

static struct perf_event_mmap_page pages[2];
static struct perf_event_mmap_page *const group[] = { &pages[0], &pages[1] };
static uint64_t hardware[4], ticks;
static void (*interrupt)(void); /* comes just before the read numbered @interrupt_at */
static int reads, interrupt_at;

uint64_t scripted_counter(uint32_t counter)
{
	if (++reads == interrupt_at)
		interrupt();
	return hardware[counter];
}

uint64_t scripted_ticks(void)
{
	return ticks;
}

/* As the drivers do: the counter starts @left below its overflow, and the offset makes up for it.
 */
static void schedule(size_t member, uint32_t counter, uint64_t count, uint64_t left)
{
	struct perf_event_mmap_page *page = &pages[member];

	page->lock += 2;
	page->index = counter + 1;
	page->offset = (int64_t)(count + left);
	hardware[counter] = -left & UINT64_MAX >> (64 - page->pmc_width);
}

static void advance(uint32_t counter, uint64_t events)
{
	hardware[counter] = (hardware[counter] + events) & UINT64_MAX >> (64 - pages[0].pmc_width);
}

static int set_up(void **state)
{
	pages[0] = pages[1] = (struct perf_event_mmap_page){ .pmc_width = 48, .time_mult = 1 };
	pages[0].cap_user_rdpmc = pages[1].cap_user_rdpmc = pages[0].cap_user_time = 1;
	schedule(0, 0, 100, 1000);
	schedule(1, 1, 200, 1000);
	reads = interrupt_at = 0;
	return 0;
}

static void counts_are_right_across_the_wrap_at_every_width(void **state)
{
	static const uint16_t widths[] = { 32, 40, 48, 64 };
	uint64_t seed = 2;

	for (size_t i = 0; i < 4000; i++) {
		uint64_t half = UINT64_MAX >> (65 - (pages[0].pmc_width = widths[i % 4]));
		uint64_t start = random_u64(&seed), left = 1 + random_below(&seed, half);
		uint64_t events = random_below(&seed, left + half);
		struct page_view view;
		uint64_t count = 0;

		schedule(0, 0, start, left);
		advance(0, events);
		assert_true(page_read_count(&pages[0], &view, &count));
		assert_int_equal(count, start + events);
	}
}

static void move_to_other_counters(void)
{
	schedule(0, 2, 150, 77);
	schedule(1, 3, 250, 77);
	hardware[0] = hardware[1] = 123456789;
}

static void a_group_that_moves_during_the_read_is_read_again(void **state)
{
	for (int moment = 1; moment <= 2; moment++) {
		struct reading readings[2] = { 0 };

		set_up(state);
		interrupt = move_to_other_counters;
		interrupt_at = moment;
		assert_true(page_read_group(group, 2, readings));
		assert_int_equal(readings[0].raw, 150);
		assert_int_equal(readings[1].raw, 250);
	}
}

static void deschedule(void)
{
	for (size_t i = 0; i < 2; i++) {
		pages[i].lock += 2;
		pages[i].index = 0;
	}
}

static void a_group_that_is_descheduled_during_the_read_is_left_to_the_kernel(void **state)
{
	struct reading readings[2];

	interrupt = deschedule;
	interrupt_at = 2;
	assert_false(page_read_group(group, 2, readings));
}

static void without_access_the_counter_is_not_touched(void **state)
{
	struct reading readings[2];

	pages[0].cap_user_rdpmc = 0;
	assert_false(page_read_group(group, 2, readings));
	assert_int_equal(reads, 0);
}

static void times_are_brought_up_to_date(void **state)
{
	struct reading readings[2] = { 0 };

	/* Half a nanosecond a tick, and so many ticks that the product passes 64 bits. */
	pages[0].time_mult = 1U << 30;
	pages[0].time_shift = 31;
	pages[0].time_offset = -(UINT64_C(1) << 49);
	pages[0].time_enabled = 5000;
	pages[0].time_running = 3000;
	ticks = (UINT64_C(1) << 50) + 800;
	assert_true(page_read_group(group, 2, readings));
	assert_memory_equal(&readings[1], (&(struct reading){ 200, 5400, 3400 }),
			    sizeof(*readings));

	/* A clock of 16 bits, which has wrapped since the page was written. */
	pages[0].cap_user_time_short = 1;
	pages[0].time_mask = 0xffff;
	pages[0].time_cycles = 0xff00;
	pages[0].time_offset = -(uint64_t)(0xff00 / 2);
	ticks = 0x100;
	assert_true(page_read_group(group, 2, readings));
	assert_int_equal(readings[0].enabled_ns, 5000 + 0x100);

	pages[0].cap_user_time = 0;
	assert_false(page_read_group(group, 2, readings));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(counts_are_right_across_the_wrap_at_every_width, set_up),
		cmocka_unit_test(a_group_that_moves_during_the_read_is_read_again),
		cmocka_unit_test_setup(
			a_group_that_is_descheduled_during_the_read_is_left_to_the_kernel, set_up),
		cmocka_unit_test_setup(without_access_the_counter_is_not_touched, set_up),
		cmocka_unit_test_setup(times_are_brought_up_to_date, set_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
