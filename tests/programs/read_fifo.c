/* usage: read_fifo PATH. Waits half a second to read from a named pipe that nobody writes to. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static void end(int signal)
{
	_exit(0);
}

int main(int argc, char **argv)
{
	char byte;

	signal(SIGALRM, end);
	ualarm(500000, 0);
	return read(open(argv[1], O_RDWR), &byte, 1) < 0;
}
