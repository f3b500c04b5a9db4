/* A page that holds a result's JSON, and the script that draws it. */
#include "render/html.h"

#include <libdeflate.h>
#include <string.h>

#include "base/error.h"
#include "render/render.h"
#include "result/json.h"

#define RESULT_MARK "@RESULT@"

/* A larger result is compressed, so that the page can still be mailed. */
#define PLAIN_LIMIT ((size_t)1 << 20)
#define COMPRESSION_LEVEL 6

DEFINE_RELEASE(struct libdeflate_compressor, libdeflate_free_compressor)

/* JSON has "<" only inside strings, and without it nothing can end a script element. */
static void write_plain(const char *json, FILE *out)
{
	for (const char *mark; (mark = strchr(json, '<')); json = mark + 1)
		fprintf(out, "%.*s\\u003c", (int)(mark - json), json);
	fputs(json, out);
}

static void write_base64(const uint8_t *bytes, size_t length, FILE *out)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	for (size_t at = 0; at < length; at += 3) {
		size_t count = min_of(length - at, (size_t)3);
		uint32_t bits = 0;

		for (size_t i = 0; i < count; i++)
			bits |= (uint32_t)bytes[at + i] << (16 - 8 * i);
		for (size_t i = 0; i < 4; i++)
			fputc_unlocked(i <= count ? digits[bits >> (18 - 6 * i) & 63] : '=', out);
	}
}

static int write_compressed(const char *json, size_t length, FILE *out)
{
	auto_release(libdeflate_free_compressor) struct libdeflate_compressor *compressor =
		libdeflate_alloc_compressor(COMPRESSION_LEVEL);
	size_t room = compressor ? libdeflate_gzip_compress_bound(compressor, length) : 0;
	auto_free uint8_t *packed = room ? malloc(room) : NULL;

	if (!packed)
		return -ENOMEM;
	write_base64(packed, libdeflate_gzip_compress(compressor, json, length, packed, room), out);
	return 0;
}

static int write_result(const struct result *result, FILE *out)
{
	auto_free char *json = NULL;
	size_t length = 0;
	FILE *memory = open_memstream(&json, &length);

	if (!memory)
		return -ENOMEM;

	bool failed = result_write_json(result, memory) < 0 || ferror(memory);

	if (fclose(memory) != 0 || failed)
		return -ENOMEM;
	if (length > PLAIN_LIMIT)
		return write_compressed(json, length, out);
	write_plain(json, out);
	return 0;
}

static int render_html(const struct result *result, const struct render_options *options, FILE *out,
		       struct tacho_error *err)
{
	const char *page = web_file("report.html");
	const char *mark = strstr(page, RESULT_MARK);

	fwrite(page, 1, (size_t)(mark - page), out);
	if (write_result(result, out) < 0)
		return error_no_memory(err);
	fputs(mark + strlen(RESULT_MARK), out);
	return 0;
}

const struct format format_html = { "html", render_html };
