#include <stdio.h>
#include <tacho.h>

int main(void)
{
	printf("tacho %s\n", tacho_version());
	return 0;
}
