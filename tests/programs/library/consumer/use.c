/* A user's program, with functions whose names libtacho has inside it. */
#include <stdio.h>
#include <tacho.h>

int group_read(void);
int arena_alloc(void);

int group_read(void)
{
	return tacho_region_begin("use");
}

int arena_alloc(void)
{
	return tacho_region_end("use");
}

int main(void)
{
	return group_read() || arena_alloc() || puts("ok") < 0;
}
