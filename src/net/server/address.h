/* Where the server listens, and the names by which it may be asked for. */
#pragma once

#include <netdb.h>
#include <stdbool.h>
#include <tacho.h>

struct address {
	char host[256]; /* without brackets; empty for every interface */
	char port[8];	/* empty if there is none */
};

/* "HOST", "HOST:PORT", "[IPV6]:PORT" or ":PORT", as in a Host header. 0 or -EINVAL. */
int address_parse(const char *text, struct address *address);

/* Whether it names this machine in a way that no DNS server has a say in. */
bool address_is_loopback(const struct address *address);

/* A listening socket, or a negative errno. @address becomes the numbers that it is bound to. */
int address_listen(struct address *address, struct tacho_error *err);
