/* Slow because it walks a matrix by columns, so that each read misses the cache. */
#include <inttypes.h>
#include <stdio.h>

#define SIDE 2048
#define PASSES 20

static volatile uint32_t matrix[SIDE][SIDE];

__attribute__((noinline)) static uint64_t sum_matrix(void)
{
	uint64_t sum = 0;

	for (size_t outer = 0; outer < SIDE; outer++)
		for (size_t inner = 0; inner < SIDE; inner++)
#ifdef FIXED
			sum += matrix[outer][inner];
#else
			sum += matrix[inner][outer];
#endif
	return sum;
}

int main(void)
{
	uint64_t sum = 0;

	for (size_t row = 0; row < SIDE; row++)
		for (size_t column = 0; column < SIDE; column++)
			matrix[row][column] = (uint32_t)(row ^ column);
	for (int pass = 0; pass < PASSES; pass++)
		sum += sum_matrix();
	printf("sum %" PRIu64 "\n", sum);
	return 0;
}
