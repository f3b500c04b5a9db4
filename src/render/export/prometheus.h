/* A live board in Prometheus's text format, version 0.0.4. */
#pragma once

#include <stdio.h>

#include "analysis/live/board.h"

#define PROMETHEUS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* Parts below @level are summed into it. Cgroups have their own names, and always come. */
void prometheus_write(const struct board *board, enum level level, FILE *out);
