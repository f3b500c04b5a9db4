/* In place of the functions for which glibc would load the machine's shared objects. */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <iconv.h>
#include <netdb.h>
#include <pwd.h>
#include <strings.h>

#include "base/cleanup.h"
#include "base/text.h"
#include "static.h"

WRAP(dlopen);
WRAP(iconv_open);
WRAP(getpwnam_r);
WRAP(getaddrinfo);
WRAP(freeaddrinfo);
WRAP(gai_strerror);
WRAP(getnameinfo);
WRAP(getprotobynumber);
WRAP(getservbyname);

/* libtraceevent's plugins, which tacho never asks for. */
void *own_dlopen(const char *path, int flags)
{
	return NULL;
}

/* libarchive then leaves a name's bytes as they are. */
iconv_t own_iconv_open(const char *to, const char *from)
{
	errno = EINVAL;
	return (iconv_t)-1;
}

int own_getpwnam_r(const char *name, struct passwd *entry, char *strings, size_t size,
		   struct passwd **found)
{
	auto_fclose FILE *users = fopen("/etc/passwd", "re");

	while (users && fgetpwent_r(users, entry, strings, size, found) == 0)
		if (text_equal(entry->pw_name, name))
			return 0;
	*found = NULL;
	return 0;
}

struct answer {
	struct addrinfo info;
	union {
		struct sockaddr any;
		struct sockaddr_in four;
		struct sockaddr_in6 six;
	};
};

/* One address to listen on: a number, localhost, or without @host any of IPv4. */
int own_getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
		    struct addrinfo **found)
{
	auto_free struct answer *answer = calloc(1, sizeof(*answer));
	in_port_t port = htons((uint16_t)strtoul(service ?: "", NULL, 10));
	const char *number = host && strcasecmp(host, "localhost") == 0 ? "127.0.0.1" : host;
	struct in_addr four = { INADDR_ANY };
	struct in6_addr six;

	if (!answer)
		return EAI_MEMORY;
	if (!number || inet_aton(number, &four))
		answer->four = (struct sockaddr_in){ AF_INET, port, four };
	else if (inet_pton(AF_INET6, number, &six) == 1)
		answer->six = (struct sockaddr_in6){ AF_INET6, port, .sin6_addr = six };
	else
		return EAI_NONAME;
	answer->info = (struct addrinfo){
		.ai_family = answer->any.sa_family,
		.ai_socktype = hints ? hints->ai_socktype : 0,
		.ai_addr = &answer->any,
		.ai_addrlen = answer->any.sa_family == AF_INET ? sizeof(answer->four) :
								 sizeof(answer->six),
	};
	*found = &take_pointer(answer)->info;
	return 0;
}

void own_freeaddrinfo(struct addrinfo *found)
{
	free(found);
}

const char *own_gai_strerror(int code)
{
	return code == EAI_MEMORY ? "out of memory" :
				    "the static tacho looks up no names; give an IP address";
}

/* Always as numbers. */
int own_getnameinfo(const struct sockaddr *address, socklen_t size, char *host, socklen_t host_size,
		    char *service, socklen_t service_size, int flags)
{
	const struct sockaddr_in *four = (const void *)address;
	const struct sockaddr_in6 *six = (const void *)address;
	bool is_four = address->sa_family == AF_INET;

	if (!inet_ntop(address->sa_family,
		       is_four ? (const void *)&four->sin_addr : &six->sin6_addr, host, host_size))
		return EAI_FAMILY;
	snprintf(service, service_size, "%u", ntohs(is_four ? four->sin_port : six->sin6_port));
	return 0;
}

/* These two are for libevent's resolver, which tacho does not use. */
struct protoent *own_getprotobynumber(int number)
{
	return NULL;
}

struct servent *own_getservbyname(const char *name, const char *protocol)
{
	return NULL;
}
