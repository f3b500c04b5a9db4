/*
 * Slow because it flushes its log to the disk after each record. The twin flushes once. The log is
 * a temporary file in the current directory, which must not be in memory, as a tmpfs is.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define RECORDS 2000

int main(void)
{
	char name[] = "synced-writes.XXXXXX";
	int log = mkstemp(name);

	if (log < 0 || unlink(name) < 0) {
		perror(name);
		return 1;
	}
	for (int record = 0; record < RECORDS; record++) {
		dprintf(log, "record %d\n", record);
#ifndef FIXED
		fdatasync(log);
#endif
	}
	fdatasync(log);
	printf("wrote %lld bytes\n", (long long)lseek(log, 0, SEEK_CUR));
	return 0;
}
