#include "analysis/diagnose/activities.h"

#include <fnmatch.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"
#include "base/text.h"

#define IN_LIBC "?(__GI_)?(__)?(libc_)"

/* Only a reserved name may go on: "__memset_avx2" is the library's, and "memset_grid" is not. */
#define WITH_VERSIONS(names) "@(" names ")|__?(GI_*(_))@(" names ")?(_*)"

#define NUMBER_TEXT "@(?(v)?(f|s|sn|as|d)@(printf|scanf)|strto@(d|f|?(u)l?(l)))"

const struct activity activity_locking = {
	"lock functions",
	"Locking",
	"Take the lock less often: do more for each acquisition, or give each thread its own data.",
	"@(*(_)?(GI_*(_))@(pthread_@(mutex|rwlock|spin)_*lock*|lll_lock_*)|"
	"?(std::*::)futex_wa@(it|ke)|std::*::@(*_contended|wake))",
};

const struct activity activity_system_calls = {
	"system calls",
	"Making system calls",
	"Make fewer and larger system calls: buffer the data, and keep their answers.",
	IN_LIBC "@(?(p)@(read|write)?(v|64)|@(send|recv)?(to|from|msg)|epoll_@(?(p)wait|ctl)|"
		"?(p)poll|@(open?(at)|lseek|fstatat|mmap)?(64)|close|munmap)?(_nocancel)",
};

const struct activity activity_yielding = {
	"busy waiting",
	"Busy waiting",
	"It yields the CPU in a loop. Block until the event, on a condition variable or with poll.",
	"?(__GI_)?(__)sched_yield",
};

const struct activity activity_faults = {
	"faults and interrupts",
	"Handling page faults and interrupts",
	"Touch less fresh memory: reuse buffers and processes. The first touch of a huge page "
	"clears all of it.",
};

/* The first match wins. */
static const struct activity others[] = {
	{ "garbage collection", "Collecting garbage",
	  "Make fewer short-lived objects, or give the collector more room (java -Xms, node "
	  "--max-semi-space-size, GOGC, Python's gc.set_threshold).",
	  "@(v8::internal::@(Scaveng|Mark|ConcurrentMark|Sweep|Heap::|Evacuat|YoungGen)*|"
	  "runtime.@(gc*|scanobject|greyobject|findObject|*sweep*)|gc_collect_main|"
	  "visit_@(decref|reachable)|deduce_unreachable)",
	  .threads = "@(GC Thread*|G1 *)" },
	{ "run-time compiling", "Compiling at run time",
	  "The runtime is still warming up. Measure a longer run, keep the process alive, or have "
	  "it optimise less (in Java, with -XX:TieredStopAtLevel=1).",
	  "v8::internal::@(compiler|maglev|baseline)::*", .threads = "C[12] CompilerThre*" },
	{ "memory allocation", "Allocating and freeing memory",
	  "Allocate less often: reuse objects, reserve capacity, or use an arena.",
	  "@(?(__GI_)?(__libc_|_int_|_mid_|je_|tc_|mi_)@(malloc|calloc|realloc|?(c)free|memalign)|"
	  "@(malloc_consolidate|sysmalloc|unlink_chunk|tcache_@(get|put))?(.*)|"
	  "operator @(new|delete)*|__r@(ust|dl)_*alloc*|runtime.mallocgc*)",
	  "lib@(je|tc|mi)malloc*" },
	{ "memory copying", "Copying and clearing memory",
	  "Copy or clear less: pass references, reuse buffers, and do not insert or erase at the "
	  "front of an array.",
	  "@(" WITH_VERSIONS("mem@(?(p)cpy|move|set)") "|runtime.mem@(move|clr*))" },
	{ "string scanning", "Scanning and comparing strings",
	  "Scan strings less often: keep their lengths, and look them up by hash.",
	  "@(" WITH_VERSIONS("str?(n)@(len|?(case)cmp|cpy|cat)|stp?(n)cpy|bcmp|?(raw)memchr|"
			     "str@(?(r)chr?(nul)|str|?(c)spn|pbrk|coll)|"
			     "mem@(cmp?(eq)|rchr|mem)") ")" },
	{ "text conversion", "Formatting and parsing text",
	  "Convert fewer numbers to and from text, or do it with std::to_chars and from_chars.",
	  "@(" NUMBER_TEXT "|+(_)?(GI_*(_)|IO_|isoc+([0-9])_)" NUMBER_TEXT "?(_*)|printf_core|"
	  "__mpn_*|_itoa_word|std::num_@(put|get)*|core::fmt::*)" },
	{ "exception handling", "Throwing exceptions",
	  "Each throw unwinds the stack from tables. Return a value for failures that are common.",
	  "@(_Unwind_*|__gxx_personality_*|__cxa_?(re)throw)", "libgcc_s.so*" },
	{ "clock reading", "Reading the clock",
	  "Read the time less often, or use CLOCK_MONOTONIC_COARSE.",
	  "?(__vdso_|__kernel_|__GI___|__)@(clock_gettime|gettimeofday)", "\\[vdso]" },
	{ "library loading", "Loading shared libraries",
	  "Start fewer processes, or link statically or with fewer libraries.",
	  .binaries = "@(ld-linux*|ld-musl*|ld-2.*.so)" },
};

static const struct {
	const char *binaries;
	const char *advice;
} engines[] = {
	{ "?(lib)python[0-9]*",
	  "This is Python's interpreter. 'python3 -m cProfile' names the Python function, as "
	  "--deep does under 'python3 -X perf' from 3.12 on. Move its loop into a library such as "
	  "NumPy." },
	{ "?(lib)perl*([0-9.])?(.so*)",
	  "This is Perl's interpreter. 'perl -d:NYTProf' names the line." },
	{ "?(lib)ruby*([0-9.-])?(.so*)",
	  "This is Ruby's interpreter. stackprof names the method." },
	{ "libsqlite3.so*", "This is SQLite running queries. EXPLAIN QUERY PLAN shows which scan "
			    "whole tables, and so lack an index." },
	{ "@(node|nodejs|libnode.so*)",
	  "This is Node's engine, at work for the script. Property lookups and calls get cheaper "
	  "where objects keep one shape; 'node --cpu-prof' names the functions." },
	{ "libjvm.so",
	  "This is the JVM's own work, such as loading classes. Keep the process alive, "
	  "or share its classes with -XX:SharedArchiveFile." },
	{ "postgres", "This is PostgreSQL running queries. pg_stat_statements names them; prepared "
		      "statements save parsing and planning them." },
	{ "@(cc1|cc1plus|lto1)",
	  "This is GCC. -ftime-report names the pass. Include fewer headers or precompile them, "
	  "optimise less, or keep the results with ccache." },
};

/* System calls that move no data, so that buffering does not help. */
static const struct {
	const char *functions;
	const char *advice;
} special_calls[] = {
	{ IN_LIBC "@(clone?(3|_internal)|?(v|_)[fF]ork|execve)",
	  "Start fewer threads and processes: keep a pool of them." },
	{ IN_LIBC "@(mmap?(64)|munmap|mremap|mprotect|madvise|brk)",
	  "Map memory less often: reuse buffers, or have malloc keep what is freed "
	  "(MALLOC_TRIM_THRESHOLD_ and MALLOC_MMAP_THRESHOLD_)." },
	{ IN_LIBC "@(?(f|l)stat?(at|x)?(64)|access|readlink|open?(at)?(64))?(_nocancel)",
	  "Look files up less often: keep them open, and keep what was learnt about them." },
};

static bool matches(const char *pattern, const char *name)
{
	return pattern && name && fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

const struct activity *activity_of(const char *function, const char *binary, const char *thread)
{
	static const struct activity *const calls[] = { &activity_locking, &activity_yielding,
							&activity_system_calls };

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		if (matches(calls[i]->functions, function))
			return calls[i];
	for (const struct activity *it = others; it < others + ARRAY_SIZE(others); it++)
		if (matches(it->threads, thread) || matches(it->binaries, binary) ||
		    matches(it->functions, function))
			return it;
	return NULL;
}

const struct activity *activity_of_function(struct binary *binary, struct function *function)
{
	if (!function || !function->linkage)
		return NULL;

	const char *name = function_name(binary, function);

	/* In C++, a program may have a read() or a free() of its own beside the C library's. */
	if (text_after(function->linkage, "_Z") && !strpbrk(name, ": "))
		return NULL;
	return activity_of(name, NULL, NULL);
}

const char *activity_advice(const struct activity *activity, const char *function)
{
	for (size_t i = 0; activity == &activity_system_calls && i < ARRAY_SIZE(special_calls); i++)
		if (matches(special_calls[i].functions, function))
			return special_calls[i].advice;
	return activity->advice;
}

const char *engine_advice(const char *binary)
{
	for (size_t i = 0; i < ARRAY_SIZE(engines); i++)
		if (matches(engines[i].binaries, binary))
			return engines[i].advice;
	return NULL;
}
