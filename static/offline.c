/*
 * In place of cli/tables/helper.c, net/tables/fetch.c and symbol/locate/debuginfod.c. Downloads
 * would need the machine's resolver and certificates, and a TLS library that could never be
 * updated.
 */
#include <archive.h>

#include "base/error.h"
#include "cli/tables/transfer.h"
#include "net/tables/fetch.h"
#include "symbol/locate/debuginfod.h"

#define NO_DOWNLOADS "the static tacho cannot download"

const struct debuginfod_absence debuginfod_absence = {
	NO_DOWNLOADS,
	"install the debug packages, or report on the recording with an ordinary tacho",
};

int debuginfod_open(enum debuginfod_kind kind, const struct build_id *id)
{
	return -ELIBACC;
}

int fetch_tables(struct stage *stage, const char *url, const char *cpu_id, fetch_progress *progress,
		 struct tacho_error *err)
{
	int status = error_set(err, ENOTSUP, NO_DOWNLOADS);

	error_remedy(
		err,
		"with an ordinary tacho, run 'tacho tables fetch' and 'tacho tables pack', both "
		"with %s%s; then here, 'tacho tables install FILE'",
		cpu_id ? "--cpu-id " : "--all", cpu_id ?: "");
	return status;
}

int transfer_hand_over(int argc, char **argv)
{
	return transfer_run(argc, argv);
}

/* In place of libarchive's: Debian has no static libacl, and copied tables keep no ACL. */
int archive_read_disk_entry_setup_acls(void *disk, struct archive_entry *entry, int *fd);

int archive_read_disk_entry_setup_acls(void *disk, struct archive_entry *entry, int *fd)
{
	return ARCHIVE_OK;
}
