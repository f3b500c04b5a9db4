/* Stands in for libFuzzer in the ordinary builds: runs a target on each file that is named. */
#include <limits.h>

#include "base/cleanup.h"
#include "fuzz.h"

static int replay(const char *path)
{
	auto_close int fd = file_open_regular(path);
	auto_free char *text = NULL;
	ssize_t size = fd < 0 ? fd : file_read_all(fd, SSIZE_MAX, &text);
	/* No spare byte follows the copy, so that ASan sees a read past its end. */
	auto_free uint8_t *data = size < 0 ? NULL : malloc(size ? (size_t)size : 1);

	if (!data)
		return -1;
	memcpy(data, text, (size_t)size);
	return LLVMFuzzerTestOneInput(data, (size_t)size);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		printf("%s\n", argv[i]);
		fflush(stdout);
		if (replay(argv[i]) != 0)
			return EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}
