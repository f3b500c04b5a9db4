/* A command line to complete, one word to a line. */
#include "base/cleanup.h"
#include "base/vec.h"
#include "cli/help/complete.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *text = fuzz_text(data, size);
	auto_vec struct VEC_OF(char *) words = { 0 };
	char *rest = text, *word;

	do {
		word = strsep(&rest, "\n");
		if (vec_push(&words, word) < 0)
			abort();
	} while (word);
	complete_line(words.at, fuzz_sink());
	return 0;
}
