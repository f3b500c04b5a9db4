/* What `tacho serve` reads: the input as an address, a name, a pressure file and a request's URI.
 */
#include "analysis/live/accounts.h"
#include "base/cleanup.h"
#include "base/clock.h"
#include "fuzz.h"
#include "net/server/address.h"
#include "net/server/pages.h"

/* A label is printable, and the name can be had back from it. */
static void check_label(const char *name, const char *label)
{
	for (const char *at = label; *at;)
		if (!text_is_printable(text_next_character(&at)))
			abort();
	for (; *label; name++) {
		bool escaped = *label == '%';

		if ((escaped ? strtol((char[]){ label[1], label[2], 0 }, NULL, 16) :
			       (unsigned char)*label) != (unsigned char)*name)
			abort();
		label += escaped ? 3 : 1;
	}
	if (*name)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *text = fuzz_text(data, size);
	auto_call(board_free) struct board board = { 0 };
	struct part *cgroup =
		board_open(&board, 2, NS_PER_S) ? NULL : board_add_cgroup(&board, text);
	struct address address;

	if (!cgroup || account_parse_pressure(text) < 0)
		abort();
	check_label(text, cgroup->name);
	if (address_parse(text, &address) == 0 && address_is_loopback(&address) &&
	    !strstr(text, address.host))
		abort();
	board.per_cgroup = true;
	for (int tick = 0; tick < 3; tick++) {
		board_begin_tick(&board);
		cgroup->latest.of[PAGE_FAULTS] = amount_exactly(tick);
		board_end_tick(&board, 1);
	}

	struct evhttp_uri *uri = evhttp_uri_parse_with_flags(text, EVHTTP_URI_NONCONFORMANT);

	if (uri) {
		pages_answer(&board, uri, fuzz_sink());
		evhttp_uri_free(uri);
	}
	return 0;
}
