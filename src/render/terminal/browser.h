/* The interactive view of a profile, for report and top. */
#pragma once

#include "analysis/explore/ranking.h"
#include "isa/listing.h"

struct browser_options {
	const char *title;
	struct hotspots *hotspots;
	const struct result *result; /* whose notes it shows beside its own */
	bool is_report;		     /* so the result can be shown whole */
	enum grouping grouping;	     /* of the first list */
	bool by_total;
	enum syntax syntax;
	bool live;
};

struct browser;

/* Takes over the terminal, which must be at hand. NULL when out of memory. */
struct browser *browser_open(const struct browser_options *options);
void browser_close(struct browser *browser);
DEFINE_RELEASE(struct browser, browser_close)
#define auto_browser auto_release(browser_close)

/* Until the user quits. 0 or -ENOMEM. */
int browser_run(struct browser *browser);

/* What the user of a live browser wants of its feeder. */
struct browser_wishes {
	bool quit;
	bool pause;
	bool restart;
	bool browsing; /* a key was pressed */
};

/* Handles the keys that are waiting, and draws. 0 or -ENOMEM. */
int browser_poll(struct browser *browser, struct browser_wishes *wishes);

/* After the hotspots have changed. @status, such as "last 10 s", is copied. 0 or -ENOMEM. */
int browser_update(struct browser *browser, const char *status);
