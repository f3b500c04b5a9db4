/* The page of one function's source and assembly: its keys (code.c) and its picture (panes.c). */
#pragma once

#include "analysis/explore/annotation.h"
#include "render/terminal/page.h"

enum pane {
	PANE_SOURCE,
	PANE_ASSEMBLY,
};

struct code_page {
	struct page page;
	struct annotation annotation;
	const struct source_frame *first_line;
	bool placed;	/* the cursors have been */
	enum pane pane; /* that has the cursor; the other follows it */
	struct scroll scrolls[2];
};

void code_draw(struct browser *browser, struct page *page, struct area area);
