#include "net/server/address.h"

#include <arpa/inet.h>
#include <strings.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "base/text.h"

#define BACKLOG 128

static bool is_port(const char *text)
{
	size_t digits = strspn(text, "0123456789");

	return digits && digits <= 5 && !text[digits] && strtol(text, NULL, 10) <= UINT16_MAX;
}

int address_parse(const char *text, struct address *address)
{
	bool bracketed = *text == '[';
	const char *host = text + bracketed;
	size_t length = strcspn(host, bracketed ? "]" : ":");

	if (length >= sizeof(address->host) || (bracketed && !host[length]))
		return -EINVAL;

	const char *rest = host + length + bracketed;

	if (*rest && (*rest != ':' || !is_port(rest + 1)))
		return -EINVAL;
	text_copy(address->host, length + 1, host);
	text_copy(address->port, sizeof(address->port), *rest ? rest + 1 : "");
	return 0;
}

bool address_is_loopback(const struct address *address)
{
	struct in_addr four;
	struct in6_addr six;

	if (inet_pton(AF_INET, address->host, &four) == 1)
		return ntohl(four.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
	if (inet_pton(AF_INET6, address->host, &six) == 1)
		return IN6_IS_ADDR_LOOPBACK(&six) ||
		       (IN6_IS_ADDR_V4MAPPED(&six) && six.s6_addr[12] == IN_LOOPBACKNET);
	return strcasecmp(address->host, "localhost") == 0;
}

DEFINE_RELEASE(struct addrinfo, freeaddrinfo)

static int bind_to(const struct addrinfo *where, struct address *address)
{
	auto_close int fd = socket(where->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	struct sockaddr_storage bound;
	socklen_t size = sizeof(bound);

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) < 0 ||
	    bind(fd, where->ai_addr, where->ai_addrlen) < 0 || listen(fd, BACKLOG) < 0 ||
	    getsockname(fd, (struct sockaddr *)&bound, &size) < 0)
		return -errno;
	if (getnameinfo((struct sockaddr *)&bound, size, address->host, sizeof(address->host),
			address->port, sizeof(address->port), NI_NUMERICHOST | NI_NUMERICSERV))
		return -EINVAL;
	return take_fd(&fd);
}

int address_listen(struct address *address, struct tacho_error *err)
{
	struct addrinfo hints = { AI_PASSIVE | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM };
	auto_release(freeaddrinfo) struct addrinfo *found = NULL;
	int code =
		getaddrinfo(*address->host ? address->host : NULL, address->port, &hints, &found);
	int fd = -EADDRNOTAVAIL;

	if (code)
		return error_set(err, EINVAL, "cannot listen on %s: %s", address->host,
				 gai_strerror(code));
	for (const struct addrinfo *each = found; each && fd < 0 && fd != -EADDRINUSE;
	     each = each->ai_next)
		fd = bind_to(each, address);
	if (fd >= 0)
		return fd;
	error_describe_system(err, -fd, "cannot listen on port %s of %s", address->port,
			      *address->host ? address->host : "this machine");
	error_remedy(err, "choose another address with --listen HOST:PORT");
	return fd;
}
