/* What the server answers. No request reads a counter or changes anything. */
#pragma once

#include <event2/http.h>
#include <stdio.h>

#include "analysis/live/board.h"

struct reply {
	int status;
	const char *content_type;
};

/* Writes the body of the answer to @uri. */
struct reply pages_answer(const struct board *board, const struct evhttp_uri *uri, FILE *out);

/* An answer of one line. */
struct reply pages_plain(int status, const char *text, FILE *out);
