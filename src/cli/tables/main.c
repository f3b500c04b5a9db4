/* The main() of tacho-tables. */
#include <locale.h>

#include "cli/tables/transfer.h"

int main(int argc, char **argv)
{
	setlocale(LC_CTYPE, "C.UTF-8");
	return transfer_run(argc, argv);
}
