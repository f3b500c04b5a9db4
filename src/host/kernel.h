/*
 * The only door to the kernel's perf interface and to the description of the machine. The shipped
 * binary links kernel.c; tacho-sim and the unit tests link a simulator in its place.
 *
 * Calls that can fail give a negative errno. A descriptor from kernel_perf_open() is used through
 * these calls alone.
 */
#pragma once

#include <linux/perf_event.h>
#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A descriptor. On -E2BIG, attr->size holds the size that the kernel knows. */
int kernel_perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
		     unsigned long flags);

/* Region markers call it, so unlike read() it keeps errno and is no cancellation point. */
ssize_t kernel_read(int fd, void *buffer, size_t size);

int kernel_ioctl(int fd, unsigned long request, unsigned long argument);
void kernel_close(int fd);

/* Maps an event's pages, shared, at *@pages. */
int kernel_mmap(int fd, size_t size, int protection, off_t offset, void **pages);
void kernel_munmap(void *pages, size_t size);

/* Waits on descriptors of any kind. The number that are ready. */
int kernel_poll(struct pollfd *fds, size_t count, uint64_t timeout_ns);

/* Reads the counter that an event's page names as index - 1: rdpmc on x86-64, mrs on arm64. */
uint64_t kernel_read_counter(uint32_t counter);

/* The clock that an event's page converts to time: the TSC on x86-64, CNTVCT on arm64. */
uint64_t kernel_read_ticks(void);

/* EAX, EBX, ECX and EDX of a CPUID leaf. False on a machine that has no such instruction. */
bool kernel_cpuid(uint32_t leaf, uint32_t subleaf, uint32_t registers[4]);

/* Where sysfs and the machine-wide files of procfs are. Those of a process are always in /proc. */
const char *kernel_sysfs_root(void);
const char *kernel_procfs_root(void);
