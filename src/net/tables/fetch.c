#include "net/tables/fetch.h"

#include <curl/curl.h>
#include <fnmatch.h>

#include "base/destination.h"
#include "base/error.h"
#include "event/tables/cpu_id.h"
#include "event/tables/mapfile.h"
#include "event/tables/sources.h"
#include "net/tables/pack.h"

#define PATIENCE_SECONDS 30L
#define REDIRECTS_LIMIT 10L
#define ARCHIVE_NAME "archive"

DEFINE_RELEASE(CURL, curl_easy_cleanup)

struct fetch {
	struct stage *stage;
	CURL *curl; /* one for all files, so that they share a connection */
	fetch_progress *progress;
	struct tacho_error *err;
	const char *label; /* the rest is of the file being fetched */
	int fd;
	int status;
	uint64_t bytes;
};

static size_t receive(char *bytes, size_t one, size_t size, void *context)
{
	struct fetch *f = context;

	f->status = stage_write(f->stage, f->fd, bytes, size, f->err);
	return f->status < 0 ? 0 : size;
}

static int show_progress(void *context, curl_off_t total, curl_off_t bytes, curl_off_t upload_total,
			 curl_off_t uploaded)
{
	struct fetch *f = context;

	f->bytes = (uint64_t)bytes;
	f->progress(f->label, f->bytes, (uint64_t)total, false);
	return 0;
}

static void configure(struct fetch *f, const char *url)
{
	bool secure = text_after(url, "https:");
	CURL *curl = f->curl;

#if LIBCURL_VERSION_NUM >= 0x075500
	curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "https,http,file");
	curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR, secure ? "https" : "https,http");
#else
	curl_easy_setopt(curl, CURLOPT_PROTOCOLS,
			 CURLPROTO_HTTPS | CURLPROTO_HTTP | CURLPROTO_FILE);
	curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS,
			 CURLPROTO_HTTPS | (secure ? 0L : CURLPROTO_HTTP));
#endif
	curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
	curl_easy_setopt(curl, CURLOPT_MAXREDIRS, REDIRECTS_LIMIT);
	curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
	curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
	curl_easy_setopt(curl, CURLOPT_USERAGENT, "tacho/" TACHO_VERSION);
	curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, PATIENCE_SECONDS);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, PATIENCE_SECONDS);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, f);
	curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, show_progress);
	curl_easy_setopt(curl, CURLOPT_XFERINFODATA, f);
	curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

/* Stages @url as @name. -ENOENT if the server has no such file. */
static int download(struct fetch *f, const char *url, const char *name)
{
	auto_close int fd = stage_create(f->stage, name, f->err);
	char cause[CURL_ERROR_SIZE] = "";

	if (fd < 0)
		return fd;
	f->label = text_basename(url);
	f->fd = fd;
	f->bytes = 0;
	curl_easy_setopt(f->curl, CURLOPT_URL, url);
	curl_easy_setopt(f->curl, CURLOPT_ERRORBUFFER, cause);

	CURLcode code = curl_easy_perform(f->curl);

	curl_easy_setopt(f->curl, CURLOPT_ERRORBUFFER, NULL);
	if (code == CURLE_OK)
		f->progress(f->label, f->bytes, f->bytes, true);
	if (code == CURLE_OK || f->status < 0)
		return f->status;

	bool absent = code == CURLE_HTTP_RETURNED_ERROR || code == CURLE_FILE_COULDNT_READ_FILE;

	error_describe(f->err, absent ? ENOENT : EIO, "cannot fetch %s: %s", url,
		       *cause ? cause : curl_easy_strerror(code));
	error_remedy(f->err, "%s",
		     absent ? "a mirror is a copy of Intel's perfmon, or an archive of tables" :
			      "set https_proxy, name a --mirror, or fetch elsewhere and carry a "
			      "'tacho tables pack'");
	return absent ? -ENOENT : -EIO;
}

static int fetch_archive(struct fetch *f, const char *url)
{
	const char *path = arena_printf(&f->stage->arena, "%s/" ARCHIVE_NAME, f->stage->root);

	if (!path)
		return error_no_memory(f->err);

	int status = download(f, url, ARCHIVE_NAME) ?: pack_read(f->stage, path, url, f->err);

	destination_remove_tree(path);
	return status;
}

/* Gives where the file is staged, in @staged. */
static int fetch_intel_file(struct fetch *f, const char *base, const char *path,
			    const char **staged)
{
	struct arena *arena = &f->stage->arena;
	const char *slash = base[strlen(base) - 1] == '/' ? "" : "/";
	const char *url = arena_printf(arena, "%s%s%s", base, slash, path);
	const char *name = arena_printf(arena, INTEL_FOLDER "/%s", path);

	*staged = arena_printf(arena, "%s/" INTEL_FOLDER "/%s", f->stage->root, path);
	if (!url || !name || !*staged)
		return error_no_memory(f->err);
	/* Many CPUs share a file. */
	if (access(*staged, F_OK) == 0)
		return 0;

	int status = download(f, url, name);

	if (status < 0)
		destination_remove_tree(*staged);
	return status;
}

static int fetch_intel(struct fetch *f, const char *base, const char *cpu_id)
{
	auto_vec struct map_rows rows = { 0 };
	const char *staged;
	int status = fetch_intel_file(f, base, MAPFILE_NAME, &staged);

	status = status ?: mapfile_read(staged, &f->stage->arena, &rows, f->err);
	vec_for_each(row, &rows)
		if (status == 0 && part_of_type(row->type) &&
		    (!cpu_id || cpu_id_matches(row->pattern, cpu_id)))
			status = fetch_intel_file(f, base, row->path, &staged);
	if (status < 0)
		return status;
	/* The tables work without their licence, which a mirror may not have. */
	status = fetch_intel_file(f, base, "LICENSE", &staged);
	return status == -ENOENT ? 0 : status;
}

int fetch_tables(struct stage *stage, const char *url, const char *cpu_id, fetch_progress *progress,
		 struct tacho_error *err)
{
	auto_release(curl_easy_cleanup) CURL *curl = curl_easy_init();
	struct fetch f = { stage, curl, progress, err };

	if (!curl)
		return error_no_memory(err);
	configure(&f, url);
	if (fnmatch("*.@(tar|tar.*|tgz|zip)", text_basename(url), FNM_EXTMATCH) == 0)
		return fetch_archive(&f, url);
	return !cpu_id || cpu_id_is_intel(cpu_id) ? fetch_intel(&f, url, cpu_id) : 0;
}
