/* Slow because each job maps a new buffer, whose pages must all be faulted in. The twin has one. */
#include <stdio.h>
#include <sys/mman.h>

#define SIZE (1 << 20) /* too small for a huge page */
#define STRIDE 512
#define JOBS 1000

static char *map_buffer(void)
{
	return mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

__attribute__((noinline)) static long run_job(volatile char *buffer, int job)
{
	for (size_t at = 0; at < SIZE; at += STRIDE)
		buffer[at] = (char)(job % 100);
	return buffer[SIZE - STRIDE];
}

int main(void)
{
	char *buffer = map_buffer();
	long total = 0;

	for (int job = 0; job < JOBS; job++) {
		if (buffer == MAP_FAILED) {
			perror("mmap");
			return 1;
		}
		total += run_job(buffer, job);
#ifndef FIXED
		munmap(buffer, SIZE);
		buffer = map_buffer();
#endif
	}
	printf("total %ld\n", total);
	return 0;
}
