/*
 * libtacho: hardware and software event counts for a piece of your own code. See libtacho(3).
 *
 * Counts belong to a thread, and stay right when it is preempted or moves to another CPU. A
 * function that can fail returns 0 or a negative errno value. None changes errno, prints or exits.
 */
#ifndef TACHO_H
#define TACHO_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Why a call failed. The caller owns it; a call that fails returns -code and fills it in.
 * Every function that takes one also accepts NULL.
 */
struct tacho_error {
	int code; /* an errno value */
	char message[512];
	char remedy[512]; /* empty when there is none */
};

/* The library's version, such as "0.1.0". */
const char *tacho_version(void);

/*
 * Regions need no set-up. Each thread keeps the calls, total, minimum and maximum of each name, and
 * regions may nest. TACHO_EVENTS chooses the events, and the totals are written at exit to the file
 * that TACHO_OUTPUT names; 'tacho stat -- program' sets both and shows the result.
 *
 * With TACHO_DISABLE defined these three do nothing, and need no library.
 */
#ifndef TACHO_DISABLE

int tacho_region_begin(const char *name);
int tacho_region_end(const char *name);

/* Writes every thread's totals so far to @fd, as JSON. */
int tacho_regions_write(int fd, struct tacho_error *err);

#else

static inline int tacho_region_begin(const char *name)
{
	(void)name;
	return 0;
}

static inline int tacho_region_end(const char *name)
{
	(void)name;
	return 0;
}

static inline int tacho_regions_write(int fd, struct tacho_error *err)
{
	(void)fd;
	(void)err;
	return 0;
}

#endif

/* Counters give the numbers to the program itself. One thread at a time may use a handle. */
struct tacho_counters;

enum tacho_flag {
	TACHO_INHERIT = 1,	/* also count the threads and processes started after opening */
	TACHO_REQUIRE_ALL = 2,	/* fail if any event cannot be counted, not only if none can */
	TACHO_NO_FAST_READS = 4 /* always ask the kernel */
};

/* Later releases add fields at the end. Zero is always the default. */
struct tacho_counters_opts {
	size_t size;	    /* sizeof(struct tacho_counters_opts) */
	const char *events; /* "cycles,l2-misses:u"; NULL for the default events */
	uint64_t flags;	    /* of enum tacho_flag */
};

enum tacho_quality {
	TACHO_MEASURED = 0,
	TACHO_SCALED = 1,      /* it shared a counter, and is extrapolated from running_percent */
	TACHO_NOT_COUNTED = 2, /* it has not been started, or never got a counter */
	TACHO_UNSUPPORTED = 3  /* see error */
};

/* Whose work a count covers. */
enum tacho_cover {
	TACHO_COVERS_USER = 1,	  /* the thread that opened it, in user space */
	TACHO_COVERS_KERNEL = 2,  /* that thread in the kernel */
	TACHO_COVERS_CHILDREN = 4 /* the threads and processes that it started */
};

/* One event since the start. The library owns it, and later releases add fields at the end. */
struct tacho_count {
	const char *event; /* as it was spelled */
	const char *unit;  /* of value: "" for a plain count, "msec" for the clocks */
	double value;	   /* NAN unless it is measured or scaled */
	uint64_t raw;	   /* what the counter saw: not scaled, and clocks in nanoseconds */
	double running_percent;
	double overhead; /* what a start and a stop alone add to value; NAN if unknown */
	enum tacho_quality quality;
	unsigned int covers;		 /* of enum tacho_cover */
	const struct tacho_error *error; /* why it is unsupported; otherwise NULL */
	int fast;			 /* not 0 if it is read without a system call */
};

/* Opens events on the calling thread. @opts may be NULL. */
int tacho_counters_open(const struct tacho_counters_opts *opts, struct tacho_counters **counters,
			struct tacho_error *err);

/* Counts from zero. */
int tacho_counters_start(struct tacho_counters *counters);

/* Both bring the counts up to date. After a stop they stay as they are until the next start. */
int tacho_counters_read(struct tacho_counters *counters);
int tacho_counters_stop(struct tacho_counters *counters);

/* The count of the event at @index, valid until the handle is closed. NULL past the last. */
const struct tacho_count *tacho_counters_get(const struct tacho_counters *counters, size_t index);

/* Accepts NULL. */
void tacho_counters_close(struct tacho_counters *counters);

#ifdef __cplusplus
}

#if __cplusplus >= 201103L
namespace tacho
{
/* Two names, so that files built with and without TACHO_DISABLE can be linked together. */
#ifdef TACHO_DISABLE
inline namespace disabled
#else
inline namespace enabled
#endif
{
/* A region that ends with its scope: tacho::region parsing("parse"); @name must outlive it. */
class region
{
      public:
	explicit region(const char *name) noexcept : name_(name)
	{
		tacho_region_begin(name_);
	}
	~region()
	{
		tacho_region_end(name_);
	}
	region(const region &) = delete;
	region &operator=(const region &) = delete;

      private:
	const char *name_;
};
}
} // namespace tacho
#endif
#endif

#endif
