/* From the fields of an event's record to its encoding. */
#include <ctype.h>
#include <strings.h>

#include "base/error.h"
#include "event/tables/encoding.h"

#define UNCORE_FIXED_CODE 0xff

/* Fields that are a term as they stand. */
static const char *const plain_fields[][2] = {
	{ "CounterMask", "cmask" },	{ "EdgeDetect", "edge" }, { "Invert", "inv" },
	{ "AnyThread", "any" },		{ "Equal", "eq" },	  { "PortMask", "ch_mask" },
	{ "FCMask", "fc_mask" },	{ "NodeType", "type" },	  { "RdWrMask", "rdwrmask" },
	{ "EnAllCores", "enallcores" }, { "SliceId", "sliceid" }, { "EnAllSlices", "enallslices" },
	{ "ThreadMask", "threadmask" },
};

struct reading {
	struct encoding *encoding;
	const struct record *record;
	struct tacho_error *err;
	int status; /* the first failure */
};

static uint64_t number(struct reading *r, const char *key)
{
	uint64_t value = 0;

	if (r->status == 0)
		r->status = record_number(r->record, key, &value, r->err);
	return value;
}

static void check(struct reading *r, const char *key, int status)
{
	if (r->status < 0 || status == 0)
		return;
	error_describe(r->err, EBADMSG, "'%s' does not fit this PMU", record_text(r->record, key));
	r->status = record_blame(r->record, key, r->err);
}

static void set(struct reading *r, const char *key, const char *term, uint64_t value)
{
	check(r, key, encoding_set(r->encoding, term, value));
}

static bool field_is(const struct record *record, const char *key, const char *text)
{
	return strcasecmp(record_text(record, key) ?: "", text) == 0;
}

/* Intel's tables leave out the codes that Linux gives to free-running counters. */
bool record_has_encoding(const struct record *record)
{
	return !field_is(record, "CounterType", "FREERUN");
}

static void name_pmu(struct encoding *encoding, const struct record *record, const char *unit)
{
	static const char *const names[][2] = {
		{ "CBO", "uncore_cbox" },   { "SBO", "uncore_sbox" },	{ "QPI LL", "uncore_qpi" },
		{ "UPI LL", "uncore_upi" }, { "iMPH-U", "uncore_arb" }, { "L3PMC", "amd_l3" },
		{ "DFPMC", "amd_df" },	    { "UMCPMC", "amd_umc" },
	};
	char *pmu = encoding->pmu;
	size_t size = sizeof(encoding->pmu);
	int comma = (int)strcspn(unit, ",");

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (text_equal(unit, names[i][0])) {
			text_copy(pmu, size, names[i][1]);
			return;
		}
	/* The socket's clock got a PMU of its own with Ice Lake, whose files have this field. */
	if (text_equal(unit, "NCU"))
		unit = record_field(record, "CounterType") ? "clock" : "cbox_0";
	if (comma < (int)strlen(unit) && unit[comma] == ',')
		snprintf(pmu, size, "%.*s*_%s*", comma, unit, unit + comma + 1);
	else
		snprintf(pmu, size, "%s%s", cpu_id_is_arm(encoding->cpu_id) ? "" : "uncore_", unit);
	for (; *pmu; pmu++)
		*pmu = (char)tolower((unsigned char)*pmu);
}

/* The fixed counters have no event code, and Nehalem's have no mask either. */
static void set_fixed_code(struct reading *r)
{
	static const struct {
		const char *name;
		uint64_t code, umask;
	} events[] = {
		{ "INST_RETIRED.ANY", 0xc0 },		{ "CPU_CLK_UNHALTED.THREAD", 0x3c },
		{ "CPU_CLK_UNHALTED.CORE", 0x3c },	{ "CPU_CLK_UNHALTED.THREAD_ANY", 0x3c },
		{ "CPU_CLK_UNHALTED.REF", 0x00, 0x03 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (strcasecmp(r->record->name, events[i].name) == 0) {
			set(r, "EventCode", "event", events[i].code);
			set(r, "UMask", "umask", events[i].umask);
		}
}

static void set_code(struct reading *r)
{
	const struct record *record = r->record;
	uint64_t code = number(r, "EventCode") | number(r, "ExtSel") << 8;
	uint64_t umask = number(r, "UMask") | number(r, "UMaskExt") << 8;

	/* In an I/O stack's events, the extension only repeats the two masks. */
	if (number(r, "PortMask") || number(r, "FCMask"))
		umask &= UINT8_MAX;
	if (record_field(record, "ConfigCode")) {
		set(r, "ConfigCode", "config", number(r, "ConfigCode"));
	} else if (record_field(record, "EventidCode")) {
		set(r, "EventidCode", "eventid", number(r, "EventidCode"));
	} else if (!r->encoding->core && field_is(record, "Counter", "FIXED")) {
		set(r, "Counter", "event", UNCORE_FIXED_CODE);
	} else if (!record_field(record, "Terms")) {
		set(r, "EventCode", "event", code);
		if (umask)
			set(r, "UMask", "umask", umask);
		if (!code && r->encoding->core)
			set_fixed_code(r);
	}
}

static void set_extra_register(struct reading *r)
{
	uint64_t index = number(r, "MSRIndex"), value = number(r, "MSRValue");

	if (index == 0x1a6 || index == 0x1a7)
		set(r, "MSRValue", "offcore_rsp", value);
	else if (index == 0x3f6)
		set(r, "MSRValue", "ldlat", value);
	else if (index == 0x3f7)
		set(r, "MSRValue", "frontend", value);
	else if (index)
		set(r, "MSRValue", "config1", value);
}

/* Linux's filters are terms. Intel's name a register, and have its value apart. */
static void set_filters(struct reading *r)
{
	const char *terms = record_text(r->record, "Terms") ?: "";
	const char *filter = record_text(r->record, "Filter") ?: "";

	if (*terms)
		check(r, "Terms", encoding_set_terms(r->encoding, terms));
	if (strchr(filter, '='))
		check(r, "Filter", encoding_set_terms(r->encoding, filter));
	if (strcasestr(filter, "filter1") && number(r, "FILTER_VALUE"))
		set(r, "FILTER_VALUE", "config1", number(r, "FILTER_VALUE") << 32);
}

static void set_counters(struct reading *r, bool smt)
{
	const char *key =
		!smt && record_text(r->record, "CounterHTOff") ? "CounterHTOff" : "Counter";
	const char *list = record_text(r->record, key);
	auto_vec struct ids counters = { 0 };

	if (!list || strncasecmp(list, "fixed", strlen("fixed")) == 0)
		return;
	check(r, key, text_to_ids(list, &counters));
	r->encoding->counters = 0;
	vec_for_each(counter, &counters)
		r->encoding->counters |= *counter < 64 ? UINT64_C(1) << *counter : 0;
}

int encoding_from_record(struct encoding *encoding, const struct tables *tables,
			 const struct record *record, const struct core_type *core,
			 struct tacho_error *err)
{
	struct reading r = { encoding, record, err };
	const char *unit = record_text(record, "Unit");

	if (unit && !text_after(unit, "cpu"))
		name_pmu(encoding, record, unit);
	else
		encoding->core = core;
	set_code(&r);
	for (size_t i = 0; i < ARRAY_SIZE(plain_fields); i++) {
		uint64_t value = number(&r, plain_fields[i][0]);

		if (value)
			set(&r, plain_fields[i][0], plain_fields[i][1], value);
	}
	set_filters(&r);
	if (encoding->core) {
		set_extra_register(&r);
		set_counters(&r, tables->smt);
		encoding->alone = number(&r, "TakenAlone");
		encoding->precise = number(&r, "PEBS") || number(&r, "Precise");
	}
	return r.status;
}
