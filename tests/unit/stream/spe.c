#include "stream/spe/packets.h"
#include "unit.h"

/* A load that hit the first cache, from a real trace, and then an end packet. */
static const uint8_t load[] = {
	0xb0, 0x00, 0xb6, 0xa9, 0xe4, 0xaa, 0xaa, 0x00, 0x80, 0x49, 0x00, 0x52, 0x16, 0x00, 0x99,
	0x04, 0x00, 0x98, 0x08, 0x00, 0xb2, 0x43, 0xda, 0x5d, 0xe6, 0xaa, 0xaa, 0x00, 0x00, 0x9a,
	0x01, 0x00, 0xb3, 0x43, 0x5a, 0x95, 0x2c, 0x03, 0x08, 0x00, 0x80, 0x43, 0x00, 0x01,
};

static void a_real_load_is_read(void **state)
{
	struct cursor c = cursor_over(load, sizeof(load), 0);
	struct spe_operation operation;
	uint64_t damaged = 0;

	assert_true(spe_next_operation(&c, &operation, &damaged));
	assert_int_equal(operation.kind, SPE_LOAD);
	assert_int_equal(operation.pc, 0xaaaae4a9b600);
	assert_int_equal(operation.address, 0xaaaae65dda43);
	assert_int_equal(operation.physical, 0x8032c955a43);
	assert_int_equal(operation.latency, 8);
	assert_int_equal(operation.events & (SPE_EVENT_L1_ACCESS | SPE_EVENT_L1_REFILL),
			 SPE_EVENT_L1_ACCESS);
	assert_false(operation.in_kernel);
	assert_false(spe_next_operation(&c, &operation, &damaged));
	assert_int_equal(damaged, 0);
}

static void every_kind_of_packet_is_read(void **state)
{
	static const uint8_t atomic[] = {
		0x00, 0x21, 0x00, 0x00,				      /* padding, and alignment */
		0xb0, 0x10, 0,	  0,	0,    0,    0x80, 0xff, 0xc0, /* a PC at EL2 */
		0x65, 0x39, 0x30, 0,	0,			      /* its context */
		0x49, 0x16,					      /* an atomic that acquires */
		0x72, 0x08, 0x06, 0,	0,    0,    0,	  0,	0,    /* events in 64 bits */
		0x20, 0xb2, 0x08, 0,	0,    0,    0,	  0,	0,    0x5a, /* extended; tagged */
		0x21, 0xb2, 0xff, 0,	0,    0,    0,	  0,	0,    0,    /* address 10 is a CPU's
									       own */
		0x21, 0x98, 0xff, 0xff, 0x20, 0x98, 0x2c, 0x01,		    /* so is counter 8 */
		0x53, 0x0d, 0x00, 0x71, 0x07, 0,    0,	  0,	0,    0,    0,
		0x01, /* source, timestamp */
	};
	struct cursor c = cursor_over(atomic, sizeof(atomic), 0);
	struct spe_operation operation;
	uint64_t damaged = 0;

	assert_true(spe_next_operation(&c, &operation, &damaged));
	assert_int_equal(operation.kind, SPE_ATOMIC);
	assert_int_equal(operation.pc, 0xffff800000000010);
	assert_true(operation.in_kernel);
	assert_int_equal(operation.context, 12345);
	assert_int_equal(operation.events,
			 SPE_EVENT_L1_REFILL | SPE_EVENT_LLC_MISS | SPE_EVENT_REMOTE);
	assert_int_equal(operation.address, 8);
	assert_int_equal(operation.latency, 300);
	assert_int_equal(operation.source, 13);
	assert_int_equal(operation.timestamp, 0x0100000000000007);
	assert_int_equal(damaged, 0);
}

/* A full buffer ends anywhere, and the kernel pads it before the next operation. */
static void an_operation_that_is_cut_costs_only_itself(void **state)
{
	for (size_t kept = 1; kept < sizeof(load); kept++) {
		uint8_t bytes[2 * sizeof(load) + 8] = { 0 };
		struct cursor c = cursor_over(bytes, kept + 8 + sizeof(load), 0);
		struct cursor alone = cursor_over(load, kept, 0);
		struct spe_operation operation;
		uint64_t damaged = 0;

		memcpy(bytes, load, kept);
		memcpy(bytes + kept + 8, load, sizeof(load));
		assert_true(spe_next_operation(&c, &operation, &damaged));
		assert_int_equal(operation.address, 0xaaaae65dda43);
		assert_int_equal(cursor_left(&c), 0);
		assert_false(spe_next_operation(&alone, &operation, &damaged));
		assert_int_equal(damaged, 2);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_real_load_is_read),
		cmocka_unit_test(every_kind_of_packet_is_read),
		cmocka_unit_test(an_operation_that_is_cut_costs_only_itself),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
