#include "stream/trace_printer.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <traceevent/event-parse.h>

#include "base/cursor.h"
#include "host/files.h"

#define MEMORY_LIMIT (256 << 20)
#define SECONDS_FOR_BATCH 1 /* of CPU time; it takes a hundredth of that */

#if defined(__x86_64__)
#define OWN_ARCH AUDIT_ARCH_X86_64
#else
#define OWN_ARCH AUDIT_ARCH_AARCH64
#endif

#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define REFUSE BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM)
#define ALLOW(call)                                                                                \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1),                                     \
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

struct printer {
	int socket;
	const struct map *formats;
	struct tep_handle *parsed;
	struct map tried;     /* the ids whose formats have been parsed */
	struct map functions; /* by address, the struct printer_message that named it */
	struct trace_seq text;
};

bool printer_send(int socket, const struct printer_message *message)
{
	return TEMP_FAILURE_RETRY(send(socket, message, sizeof(*message), MSG_NOSIGNAL)) > 0;
}

bool printer_receive(int socket, struct printer_message *message)
{
	return TEMP_FAILURE_RETRY(recv(socket, message, sizeof(*message), 0)) == sizeof(*message);
}

/* A crash is an answer here, so it leaves no core and reaches no handler. */
static void limit_resources(void)
{
	static const int fatal[] = { SIGPROF, SIGSEGV, SIGBUS, SIGFPE, SIGABRT };
	int64_t pages;
	sigset_t none;

	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		signal(fatal[i], SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (host_read_number(&pages, HOST_TASKS, "self/statm") == 0) {
		rlim_t most = (rlim_t)pages * (rlim_t)getpagesize() + MEMORY_LIMIT;

		setrlimit(RLIMIT_AS, &(struct rlimit){ most, most });
	}
	prctl(PR_SET_DUMPABLE, 0);
}

/* Where the kernel has no seccomp, the child still keeps a crash from the report. */
static void limit_calls(int socket)
{
	struct sock_filter filter[] = {
		LOAD(arch),	  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCH, 1, 0),
		REFUSE,		  LOAD(nr),
		ALLOW(brk),	  ALLOW(mmap),
		ALLOW(mremap),	  ALLOW(munmap),
		ALLOW(setitimer), ALLOW(exit_group),
		LOAD(args[0]),	  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)socket, 1, 0),
		REFUSE,		  LOAD(nr),
		ALLOW(sendto),	  ALLOW(recvfrom),
		REFUSE,
	};

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
	      &(struct sock_fprog){ ARRAY_SIZE(filter), filter });
}

static struct printer_message *ask_for_function(const struct printer *printer, uint64_t address)
{
	struct printer_message *answer = malloc(sizeof(*answer));

	if (!answer ||
	    !printer_send(printer->socket,
			  &(struct printer_message){ PRINTER_WHICH_FUNCTION, address }) ||
	    !printer_receive(printer->socket, answer))
		_exit(1);
	return answer;
}

static char *name_function(void *context, unsigned long long *address, char **module)
{
	struct printer *printer = context;
	struct map_entry *known = map_put(&printer->functions, *address);

	if (!known)
		return NULL;
	known->pointer = known->pointer ?: ask_for_function(printer, *address);

	struct printer_message *function = known->pointer;

	*address = function->address;
	*module = NULL;
	return function->name[0] ? function->name : NULL;
}

/* A dynamic field holds the offset and the length of its contents. */
static bool fields_fit(const struct tep_format_field *field, struct cursor payload)
{
	for (; field; field = field->next) {
		struct cursor c = payload;

		cursor_take(&c, (uint32_t)field->offset);

		struct cursor value = cursor_slice(&c, (uint32_t)field->size);
		size_t end = field->flags & TEP_FIELD_IS_RELATIVE ? c.at : 0;

		if (field->flags & TEP_FIELD_IS_DYNAMIC)
			end += (size_t)cursor_u16(&value) + cursor_u16(&value);
		if (c.failure || end > payload.size)
			return false;
	}
	return true;
}

static struct tep_event *find_format(struct printer *printer, uint64_t id)
{
	const struct map_entry *entry = map_find(printer->formats, id);

	if (!entry)
		return NULL;

	const struct trace_format *format = entry->pointer;

	if (!map_find(&printer->tried, id) && map_put(&printer->tried, id))
		tep_parse_event(printer->parsed, format->text.bytes, format->text.size,
				format->system);
	return tep_find_event(printer->parsed, (int)id);
}

static void print(struct printer *printer, struct printer_job *job)
{
	struct tep_event *format = job->size ? find_format(printer, job->id) : NULL;
	struct cursor payload = cursor_over(job->bytes, job->size, 0);
	struct tep_record record = { .data = job->bytes, .size = (int)job->size };

	if (!format || !fields_fit(format->format.common_fields, payload) ||
	    !fields_fit(format->format.fields, payload) ||
	    tep_data_type(printer->parsed, &record) != format->id)
		return;
	trace_seq_reset(&printer->text);
	tep_print_event(printer->parsed, &printer->text, &record, "%s", TEP_PRINT_INFO);
	trace_seq_terminate(&printer->text);
	if (printer->text.state != TRACE_SEQ__GOOD)
		return;
	text_copy(job->bytes, sizeof(job->bytes), printer->text.buffer);
	job->printed = true;
}

_Noreturn void printer_serve(int socket, struct printer_batch *batch, const struct map *formats,
			     int long_size)
{
	struct printer printer = { socket, formats, tep_alloc() };
	struct printer_message message;

	limit_resources();
	limit_calls(socket);
	if (!printer.parsed)
		_exit(1);
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_long_size(printer.parsed, long_size);
	tep_set_function_resolver(printer.parsed, name_function, &printer);
	trace_seq_init(&printer.text);
	while (printer_receive(socket, &message)) {
		setitimer(ITIMER_PROF, &(struct itimerval){ .it_value.tv_sec = SECONDS_FOR_BATCH },
			  NULL);
		for (; batch->next < batch->count; batch->next++)
			print(&printer, &batch->jobs[batch->next]);
		printer_send(socket, &message);
	}
	_exit(0);
}
