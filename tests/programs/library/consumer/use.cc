// A user's program, whose region is left by an exception.
#include <cstdio>
#include <tacho.h>

int main()
{
	try {
		tacho::region scope("use");

		throw 1;
	} catch (int) {
		std::puts("ok");
	}
}
