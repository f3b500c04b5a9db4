// Templates, a lambda, library code and calls through the PLT, in few headers.
#include <cstdio>
#include <cstring>
#include <numeric>

namespace geometry
{
template <typename T> struct Grid {
	T cells[512];

	__attribute__((noinline)) T total(int count) const
	{
		return std::accumulate(cells, cells + count, T()); // own line
	}
};

static inline int twice(int number)
{
	return number * number + 2;
}

__attribute__((noinline)) int walk(const char *text)
{
	auto step = [](int sum, char letter) { return twice(sum) ^ letter; };
	auto apart = [](int sum) __attribute__((noinline))
	{
		return twice(sum) / 3;
	};

	return apart(std::accumulate(text, text + strlen(text), 0, step));
}
} // namespace geometry

geometry::Grid<double> grid;

int main(int argc, char **argv)
{
	printf("%f %d\n", grid.total(argc), geometry::walk(argv[0]));
	return 0;
}
