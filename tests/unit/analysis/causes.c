/* Which code is which activity, and which findings are one. */
#include "analysis/diagnose/causes.h"

#include "analysis/diagnose/activities.h"
#include "analysis/profile/own_code.h"
#include "base/text.h"
#include "result/json.h"
#include "unit.h"

static void functions_have_their_activity(void **state)
{
	static const char *const cases[][2] = {
		{ "_int_malloc", "memory allocation" },
		{ "__GI___libc_free", "memory allocation" },
		{ "operator new[]", "memory allocation" },
		{ "__rust_dealloc", "memory allocation" },
		{ "__memmove_avx_unaligned_erms", "memory copying" },
		{ "__memcpy_sve", "memory copying" },
		{ "__strlen_evex", "string scanning" },
		{ "__memcmp_avx2_movbe", "string scanning" },
		{ "__vfprintf_internal", "text conversion" },
		{ "____strtod_l_internal", "text conversion" },
		{ "__libc_pread64", "system calls" },
		{ "epoll_wait", "system calls" },
		{ "___pthread_mutex_lock", "lock functions" },
		{ "_Unwind_RaiseException", "exception handling" },
		{ "runtime.scanobject", "garbage collection" },
		{ "v8::internal::compiler::GraphReducer::ReduceTop", "run-time compiling" },
		{ "__GI___strlen_asimd", "string scanning" },
		{ "__GI_memcpy", "memory copying" },
		{ "__stpcpy_avx2", "string scanning" },
		{ "unlink_chunk.constprop.0", "memory allocation" },
		{ "__isoc23_strtol", "text conversion" },
		{ "snprintf", "text conversion" },
		{ "__GI___lll_lock_wait", "lock functions" },
		{ "pthread_mutex_unlock@@GLIBC_2.2.5", "lock functions" },
		{ "__sched_yield", "busy waiting" },
		{ "memset_grid" },
		{ "strlen_utf8" },
		{ "printf_table" },
		{ "tcache_lookup" },
		{ "gc_collect_roots" },
		{ "main" },
		{ "read_config" },
		{ "write_report" },
		{ "free_list_pop" },
		{ "memory_scan" },
		{ "string_hash" },
		{ "log_printf" },
		{ "close_enough" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct activity *activity = activity_of(cases[i][0], "program", "worker");

		assert_string_equal(activity ? activity->name : cases[i][0],
				    cases[i][1] ?: cases[i][0]);
	}
}

static void advice_suits_the_system_call(void **state)
{
	assert_non_null(strstr(activity_advice(&activity_system_calls, "__clone3"), "pool"));
	assert_non_null(strstr(activity_advice(&activity_system_calls, "munmap"), "reuse"));
	assert_non_null(strstr(activity_advice(&activity_system_calls, "fstatat64"), "files"));
	assert_non_null(strstr(activity_advice(&activity_system_calls, "write"), "buffer the"));
	assert_non_null(strstr(activity_advice(&activity_system_calls, NULL), "buffer the"));
}

static void a_languages_code_is_not_the_users(void **state)
{
	static const char *const theirs[] = {
		"std::sort<int*>",	  "<alloc::string::String as core::clone::Clone>::clone",
		"<str>::to_lowercase",	  "<[T]>::sort",
		"__gnu_cxx::__ops::less", "_start",
		"runtime.mallocgc",	  "operator delete",
	};
	static const char *const own[] = { "main",	   "stdio_setup", "app::core::step",
					   "<Grid>::step", "_step",	  "core::Engine::step",
					   "core::step" };

	for (size_t i = 0; i < ARRAY_SIZE(theirs); i++)
		assert_true(function_is_runtime(theirs[i]));
	for (size_t i = 0; i < ARRAY_SIZE(own); i++)
		assert_false(function_is_runtime(own[i]));
}

/* @findings are JSON with apostrophes. The outcome is "kind:percent(related,...)" for each. */
static void expect_merged(const char *findings, const char *expected)
{
	auto_result struct result *result = NULL;
	auto_free char *outcome = NULL;
	struct tacho_error err;
	char text[2048];
	size_t size;

	snprintf(text, sizeof(text),
		 "{'schema':1,'command':'diagnose','time':[{'state':'cpu-wait','percent':0}],"
		 "'topdown':[{'node':'Backend_Bound'},{'node':'Frontend_Bound'},"
		 "{'node':'Memory_Bound','parent':'Backend_Bound'},"
		 "{'node':'Core_Bound','parent':'Backend_Bound'}],"
		 "'findings':[{'kind':'cpu-bound','percent':100},%s]}",
		 findings);
	for (char *at = text; (at = strchr(at, '\''));)
		*at = '"';
	assert_int_equal(result_parse_json(text, &result, &err), 0);
	causes_merge(result);

	const struct table *merged = result_find_table(result, "findings");
	FILE *out = open_memstream(&outcome, &size);

	for (size_t i = 1; i < table_length(merged); i++) {
		const struct row *finding = table_row(merged, i);
		const struct table *related = row_find_table(finding, "related");

		fprintf(out, "%s:%g(", row_text(finding, "kind"), row_number(finding, "percent"));
		for (size_t k = 0; k < table_length(related); k++)
			fprintf(out, "%s%s", k ? "," : "", row_text(table_row(related, k), "kind"));
		fputc(')', out);
	}
	fclose(out);
	assert_string_equal(outcome, expected);
}

#define STALL(node)                                                                                \
	"{'kind':'topdown','percent':60,'node':'" node "'},{'kind':'high-cpi','percent':70}"
#define IN(kind, percent, symbol)                                                                  \
	"{'kind':'" kind "','percent':" #percent ",'symbol':'" symbol "','subject':'" symbol "'}"
#define CALLED(subject, percent, line)                                                             \
	"{'kind':'hot-code','percent':" #percent ",'subject':'" subject "','symbol':'f',"          \
	"'callers':[{'file':'a.c','line':" #line ",'percent':90}]}"

static void misses_explain_a_memory_stall_and_their_function(void **state)
{
	expect_merged(STALL("Memory_Bound") "," IN("hot-code", 80, "walk") "," IN(
			      "cache-misses", 50, "walk") "," IN("tlb-misses", 20, "walk"),
		      "cache-misses:50(tlb-misses,topdown,high-cpi,hot-code)");
}

static void misses_explain_no_other_stall_and_no_other_function(void **state)
{
	expect_merged(STALL("Core_Bound") "," IN("cache-misses", 50, "walk"),
		      "topdown:60(high-cpi)cache-misses:50()");
	expect_merged(STALL("Frontend_Bound") "," IN("cache-misses", 50, "walk"),
		      "topdown:60(high-cpi)cache-misses:50()");
	expect_merged(IN("hot-code", 40, "sum") "," IN("cache-misses", 50, "walk"),
		      "cache-misses:50()hot-code:40()");
}

static void a_small_cause_explains_no_large_cost(void **state)
{
	expect_merged(IN("hot-code", 80, "walk") "," IN("cache-misses", 12, "walk"),
		      "hot-code:80()cache-misses:12()");
}

static void costs_of_one_line_add_up_and_lone_small_ones_go(void **state)
{
	expect_merged(CALLED("a", 6, 1) "," CALLED("b", 7, 1) "," CALLED("c", 8, 2),
		      "hot-code:13(hot-code)");
	expect_merged(IN("false-sharing", 30, "add") "," IN("false-sharing", 25, "add") "," IN(
			      "true-sharing", 40, "add"),
		      "false-sharing:55(false-sharing)true-sharing:40()");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(functions_have_their_activity),
		cmocka_unit_test(advice_suits_the_system_call),
		cmocka_unit_test(a_languages_code_is_not_the_users),
		cmocka_unit_test(misses_explain_a_memory_stall_and_their_function),
		cmocka_unit_test(misses_explain_no_other_stall_and_no_other_function),
		cmocka_unit_test(a_small_cause_explains_no_large_cost),
		cmocka_unit_test(costs_of_one_line_add_up_and_lone_small_ones_go),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
