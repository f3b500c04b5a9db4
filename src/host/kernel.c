#include "host/kernel.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "base/clock.h"

static long or_errno(long status)
{
	return status < 0 ? -errno : status;
}

int kernel_perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
		     unsigned long flags)
{
	return (int)or_errno(syscall(SYS_perf_event_open, attr, pid, cpu, group_fd, flags));
}

int kernel_ioctl(int fd, unsigned long request, unsigned long argument)
{
	return (int)or_errno(ioctl(fd, request, argument));
}

void kernel_close(int fd)
{
	close(fd);
}

int kernel_mmap(int fd, size_t size, int protection, off_t offset, void **pages)
{
	void *mapped = mmap(NULL, size, protection, MAP_SHARED, fd, offset);

	if (mapped == MAP_FAILED)
		return -errno;
	*pages = mapped;
	return 0;
}

void kernel_munmap(void *pages, size_t size)
{
	munmap(pages, size);
}

int kernel_poll(struct pollfd *fds, size_t count, uint64_t timeout_ns)
{
	struct timespec timeout = ns_to_timespec(timeout_ns);

	return (int)or_errno(ppoll(fds, count, &timeout, NULL));
}

#if defined(__x86_64__)

ssize_t kernel_read(int fd, void *buffer, size_t size)
{
	ssize_t result = SYS_read;

	__asm__ volatile("syscall"
			 : "+a"(result)
			 : "D"(fd), "S"(buffer), "d"(size)
			 : "rcx", "r11", "memory");
	return result;
}

uint64_t kernel_read_counter(uint32_t counter)
{
	uint32_t low, high;

	__asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(counter));
	return (uint64_t)high << 32 | low;
}

uint64_t kernel_read_ticks(void)
{
	return __builtin_ia32_rdtsc();
}

bool kernel_cpuid(uint32_t leaf, uint32_t subleaf, uint32_t registers[4])
{
	__cpuid_count(leaf, subleaf, registers[0], registers[1], registers[2], registers[3]);
	return true;
}

#elif defined(__aarch64__)

ssize_t kernel_read(int fd, void *buffer, size_t size)
{
	register ssize_t x0 __asm__("x0") = fd;
	register void *x1 __asm__("x1") = buffer;
	register size_t x2 __asm__("x2") = size;
	register long x8 __asm__("x8") = SYS_read;

	__asm__ volatile("svc 0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x8) : "memory");
	return x0;
}

/* The register's name is part of the instruction, so each counter needs its own. */
#define READ_REGISTER(counter, name)                                                               \
	case counter:                                                                              \
		__asm__ volatile("mrs %0, " name : "=r"(count));                                   \
		break
#define READ_EVENT(n) READ_REGISTER(n, "pmevcntr" #n "_el0")
#define READ_FIVE(a, b, c, d, e)                                                                   \
	READ_EVENT(a);                                                                             \
	READ_EVENT(b);                                                                             \
	READ_EVENT(c);                                                                             \
	READ_EVENT(d);                                                                             \
	READ_EVENT(e)

uint64_t kernel_read_counter(uint32_t counter)
{
	uint64_t count = 0;

	switch (counter) {
		READ_FIVE(0, 1, 2, 3, 4);
		READ_FIVE(5, 6, 7, 8, 9);
		READ_FIVE(10, 11, 12, 13, 14);
		READ_FIVE(15, 16, 17, 18, 19);
		READ_FIVE(20, 21, 22, 23, 24);
		READ_FIVE(25, 26, 27, 28, 29);
		READ_EVENT(30);
		READ_REGISTER(31, "pmccntr_el0");
		READ_REGISTER(32, "s3_3_c9_c4_0"); /* PMICNTR_EL0, which older assemblers lack */
	default:
		break;
	}
	return count;
}

uint64_t kernel_read_ticks(void)
{
	uint64_t ticks;

	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
	return ticks;
}

bool kernel_cpuid(uint32_t leaf, uint32_t subleaf, uint32_t registers[4])
{
	return false;
}

#else
#error "tacho runs on x86-64 and arm64"
#endif

const char *kernel_sysfs_root(void)
{
	return "/sys";
}

const char *kernel_procfs_root(void)
{
	return "/proc";
}
