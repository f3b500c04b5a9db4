#include "net/server/pages.h"

#include <event2/keyvalq_struct.h>

#include "analysis/live/report.h"
#include "render/export/prometheus.h"
#include "render/html.h"
#include "result/json.h"

struct reply pages_plain(int status, const char *text, FILE *out)
{
	fprintf(out, "%s\n", text);
	return (struct reply){ status, "text/plain; charset=utf-8" };
}

static int level_asked(const struct evkeyvalq *query, enum level usual)
{
	const char *name = evhttp_find_header(query, "by");

	return name ? level_find(name) : (int)usual;
}

static struct reply metrics(const struct board *board, const struct evkeyvalq *query, FILE *out)
{
	int level = level_asked(query, LEVEL_CORE);

	if (level < 0 || level == LEVEL_CGROUP)
		return pages_plain(HTTP_BADREQUEST, "'by' is machine, socket or core", out);
	prometheus_write(board, level, out);
	return (struct reply){ HTTP_OK, PROMETHEUS_CONTENT_TYPE };
}

static struct reply history(const struct board *board, const struct evkeyvalq *query, FILE *out)
{
	uint64_t from;
	int level = level_asked(query, LEVEL_MACHINE);

	if (level < 0)
		return pages_plain(HTTP_BADREQUEST, "'by' is machine, socket, core or cgroup", out);
	if (text_to_u64(evhttp_find_header(query, "from") ?: "0", &from) < 0)
		return pages_plain(HTTP_BADREQUEST, "'from' is the number of a tick", out);

	auto_result struct result *result = result_new("serve");

	if (result)
		board_report(board, level, from, result);
	if (!result || result_status(result) < 0 || result_write_json(result, out) < 0)
		return pages_plain(HTTP_INTERNAL, "out of memory", out);
	return (struct reply){ HTTP_OK, "application/json" };
}

static struct reply dashboard(FILE *out)
{
	fputs(web_file("dashboard.html"), out);
	return (struct reply){ HTTP_OK, "text/html; charset=utf-8" };
}

struct reply pages_answer(const struct board *board, const struct evhttp_uri *uri, FILE *out)
{
	auto_call(evhttp_clear_headers) struct evkeyvalq query = { 0 };
	const char *path = evhttp_uri_get_path(uri) ?: "";

	if (evhttp_parse_query_str(evhttp_uri_get_query(uri) ?: "", &query) < 0)
		return pages_plain(HTTP_BADREQUEST, "the query is not NAME=VALUE&...", out);
	if (text_equal(path, "/"))
		return dashboard(out);
	if (text_equal(path, "/metrics"))
		return metrics(board, &query, out);
	if (text_equal(path, "/history"))
		return history(board, &query, out);
	if (text_equal(path, "/healthz"))
		return pages_plain(HTTP_OK, "ok", out);
	return pages_plain(HTTP_NOTFOUND, "not found: try /, /metrics or /healthz", out);
}
