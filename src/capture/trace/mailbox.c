#include "capture/trace/mailbox.h"

#include <sys/eventfd.h>
#include <sys/mman.h>

#define WAKE_SIZE (1 << 20)

struct mailbox *mailbox_new(void)
{
	auto_close int wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

	if (wake_fd < 0)
		return NULL;

	struct mailbox *mailbox = mmap(NULL, sizeof(*mailbox), PROT_READ | PROT_WRITE,
				       MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (mailbox == MAP_FAILED)
		return NULL;
	mailbox->wake_fd = take_fd(&wake_fd);
	return mailbox;
}

void mailbox_free(struct mailbox *mailbox)
{
	close(mailbox->wake_fd);
	munmap(mailbox, sizeof(*mailbox));
}

/* How many of the @size bytes from @position on come before the end of the memory. */
static size_t before_end(uint64_t position, size_t size)
{
	return min_of(size, (size_t)(MAILBOX_SIZE - position % MAILBOX_SIZE));
}

bool mailbox_post(struct mailbox *mailbox, struct encoder *records)
{
	uint64_t at = mailbox->posted, waiting = at - mailbox->taken;
	size_t size = records->bytes.len, first = before_end(at, size);

	if (records->failed)
		mailbox->out_of_memory = true;
	if (records->failed || size > MAILBOX_SIZE - waiting)
		return false;
	if (!size)
		return true;
	memcpy(mailbox->bytes + at % MAILBOX_SIZE, records->bytes.at, first);
	memcpy(mailbox->bytes, records->bytes.at + first, size - first);
	mailbox->posted = at + size;
	records->bytes.len = 0;
	if (waiting + size >= WAKE_SIZE)
		eventfd_write(mailbox->wake_fd, 1);
	return true;
}

void mailbox_take(struct mailbox *mailbox, struct encoder *out)
{
	eventfd_t unused;

	eventfd_read(mailbox->wake_fd, &unused);

	uint64_t at = mailbox->taken;
	size_t size = mailbox->posted - at, first = before_end(at, size);

	encode_bytes(out, mailbox->bytes + at % MAILBOX_SIZE, first);
	encode_bytes(out, mailbox->bytes, size - first);
	out->failed |= mailbox->out_of_memory;
	mailbox->taken = at + size;
}
