/* Slow because of one line: a division for every byte. The twin divides once. */
#include <inttypes.h>
#include <stdio.h>

#define SIZE (1 << 20)

static uint8_t data[SIZE];
static volatile uint64_t prime = 65521;

__attribute__((noinline)) static uint64_t checksum(uint64_t sum)
{
	uint64_t modulus = prime;

#ifdef FIXED
	for (size_t i = 0; i < SIZE; i++)
		sum += data[i];
#else
	for (size_t i = 0; i < SIZE; i++)
		sum = (sum + data[i]) % modulus;
#endif
	return sum % modulus;
}

__attribute__((noinline)) static uint64_t check_often(uint64_t sum)
{
	for (int i = 0; i < 100; i++)
		sum = checksum(sum);
	return sum;
}

__attribute__((noinline)) static uint64_t check_rarely(uint64_t sum)
{
	for (int i = 0; i < 10; i++)
		sum = checksum(sum);
	return sum;
}

int main(void)
{
	for (size_t i = 0; i < SIZE; i++)
		data[i] = (uint8_t)(i * 7);
	printf("checksum %" PRIu64 "\n", check_rarely(check_often(0)));
	return 0;
}
