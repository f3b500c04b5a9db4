// Five calls of work::step(), of which two throw. It prints how many were caught.
#include <cstdio>
#include <stdexcept>

namespace work
{
__attribute__((noinline)) int step(int number)
{
	if (number % 2)
		throw std::runtime_error("odd");
	return number;
}
} // namespace work

int main()
{
	int caught = 0;

	for (int i = 0; i < 5; i++) {
		try {
			work::step(i);
		} catch (const std::runtime_error &) {
			caught++;
		}
	}
	std::printf("%d\n", caught);
}
