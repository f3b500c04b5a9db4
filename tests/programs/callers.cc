// usage: callers ROUNDS. Two callers run one loop, 100 and 10 times in each round.
#include <algorithm>
#include <cstdlib>
#include <vector>

static std::vector<unsigned> numbers(20000, 1);

namespace work
{
__attribute__((noinline)) static long scan(unsigned wanted)
{
	long found = std::count(numbers.begin(), numbers.end(), wanted); // the hot line

	__asm__ volatile("" : "+r"(found) : : "memory");
	return found;
}

__attribute__((always_inline)) static inline long repeat(unsigned times)
{
	long found = 0;

	for (unsigned i = 0; i < times; i++)
		found += scan(i);
	return found;
}
} // namespace work

__attribute__((noinline)) static long often()
{
	return work::repeat(100);
}

__attribute__((noinline)) static long seldom()
{
	return work::repeat(10);
}

int main(int argc, char **argv)
{
	long found = 0;

	for (long round = std::strtol(argv[1], nullptr, 10); round > 0; round--)
		found += often() + seldom();
	return found < 0;
}
