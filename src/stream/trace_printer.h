/*
 * libtraceevent trusts a tracepoint's format, which is a small program, and a recording can make it
 * crash, loop or read any address. So it runs in a child process that can do nothing but answer.
 */
#pragma once

#include "stream/recording.h"

/* Waking the child for each sample would take ten times as long as printing it. */
#define PRINTER_BATCH 512

struct trace_format {
	const char *system;
	struct span text;
};

struct printer_job {
	uint64_t id;   /* of the tracepoint */
	uint32_t size; /* of the payload */
	uint32_t printed;
	char bytes[UINT16_MAX + 1]; /* the payload, aligned; then the text in its place */
};

/* In memory that both share. Only the pages that are used exist. */
struct printer_batch {
	size_t count;
	size_t next; /* the job that the child is at */
	struct printer_job jobs[PRINTER_BATCH];
};

enum printer_message_kind {
	PRINTER_BATCH_READY,	/* to do, or done */
	PRINTER_WHICH_FUNCTION, /* is at @address? The answer has its start and any name */
};

struct printer_message {
	uint64_t kind;
	uint64_t address;
	char name[512];
};

/* False if the other side has gone. */
bool printer_send(int socket, const struct printer_message *message);
bool printer_receive(int socket, struct printer_message *message);

/* The child's life, until @socket is closed. @formats has a struct trace_format for each id. */
_Noreturn void printer_serve(int socket, struct printer_batch *batch, const struct map *formats,
			     int long_size);
