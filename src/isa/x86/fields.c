#include "isa/x86/fields.h"

#include "base/cursor.h"
#include "base/macros.h"
#include "isa/decoders.h"

#define LENGTH_LIMIT 15
#define FIRST_XOP_MAP 8

/* The bits of a REX prefix. VEX and EVEX hold R, X and B too, inverted. */
enum {
	REX_B = 1,
	REX_X = 2,
	REX_R = 4,
	REX_W = 8
};

struct reader {
	struct cursor c;
	struct x86_fields *fields;
	uint8_t rex;
};

static uint8_t peek(const struct reader *r)
{
	struct cursor ahead = r->c;

	return cursor_u8(&ahead);
}

static int64_t read_signed(struct reader *r, int size)
{
	int unused = 64 - 8 * size;

	return size ? (int64_t)(cursor_unsigned(&r->c, (size_t)size) << unused) >> unused : 0;
}

static bool take_legacy_prefix(struct x86_fields *f, uint8_t byte)
{
	if (byte == 0xf0)
		f->lock = true;
	else if (byte == 0xf2 || byte == 0xf3)
		f->selector = byte == 0xf2 ? PF2 : PF3;
	else if (byte == 0x66)
		f->narrow_operand = true;
	else if (byte == 0x67)
		f->narrow_address = true;
	else if (byte == 0x64 || byte == 0x65)
		f->thread_segment = true;
	else
		return (byte & 0xe7) == 0x26; /* the other segments mean nothing */
	return true;
}

/* Gives the first byte that is no prefix. REX counts only just before that. */
static uint8_t read_prefixes(struct reader *r)
{
	struct x86_fields *f = r->fields;
	uint8_t byte;

	while (byte = cursor_u8(&r->c), byte >> 4 == 4 || take_legacy_prefix(f, byte))
		r->rex = byte >> 4 == 4 ? byte : 0;
	if (f->selector == NP && f->narrow_operand)
		f->selector = P66;
	f->rex = r->rex;
	f->w = r->rex & REX_W;
	return byte;
}

/* VEX, XOP or EVEX, which begins with @escape. */
static void read_vector_prefix(struct reader *r, uint8_t escape)
{
	struct x86_fields *f = r->fields;
	bool brief = escape == 0xc5, evex = escape == 0x62;
	uint8_t first = cursor_u8(&r->c), second = brief ? first : cursor_u8(&r->c);

	if (f->rex || f->lock || f->selector != NP)
		cursor_fail(&r->c, "a prefix that VEX replaces");
	r->rex = ~first >> 5 & (brief ? REX_R : REX_R | REX_X | REX_B);
	f->scheme = evex ? EVEX : VEX;
	f->map = brief ? MAP_0F : bits_of(first, evex ? 3 : 4, 0);
	f->w = !brief && bit_of(second, 7);
	f->vvvv = bits_of(~second, 6, 3);
	f->selector = NP << bits_of(second, 1, 0);
	f->vector_size = 16 << bit_of(second, 2);
	if ((f->map >= FIRST_XOP_MAP) != (escape == 0x8f) || (evex && !bit_of(second, 2)))
		cursor_fail(&r->c, "reserved bits");
	if (evex) {
		uint8_t third = cursor_u8(&r->c);

		f->vector_size = 16 << bits_of(third, 6, 5);
		f->broadcast = bit_of(third, 4);
	}
}

static void read_opcode(struct reader *r)
{
	struct x86_fields *f = r->fields;
	uint8_t byte = read_prefixes(r);

	if (byte == 0xc4 || byte == 0xc5 || byte == 0x62 ||
	    (byte == 0x8f && bits_of(peek(r), 4, 0) >= FIRST_XOP_MAP)) {
		read_vector_prefix(r, byte);
	} else if (byte == 0x0f) {
		f->map = peek(r) == 0x38 ? 2 : peek(r) == 0x3a ? 3 : MAP_0F;
		cursor_take(&r->c, f->map != MAP_0F);
	} else {
		f->opcode = byte;
		return;
	}
	f->opcode = cursor_u8(&r->c);
}

/* Whether @when asks nothing of a @kind of condition, or allows what there @is. */
static bool allows(uint16_t when, uint16_t kind, uint16_t is)
{
	return !(when & kind) || (when & is);
}

static bool matches(const struct x86_form *form, const struct x86_fields *f, uint8_t modrm)
{
	return f->opcode >= form->first && f->opcode <= form->last &&
	       ((form->when & ALL ?: LEGACY) & f->scheme) &&
	       allows(form->when, ANY_PREFIX, f->selector) &&
	       allows(form->when, W0 | W1, f->w ? W1 : W0) &&
	       allows(form->when, IN_MEMORY | IN_REGISTER,
		      modrm >> 6 == 3 ? IN_REGISTER : IN_MEMORY) &&
	       allows(form->regs, UINT8_MAX, 1 << bits_of(modrm, 5, 3)) &&
	       (!form->modrm || form->modrm == modrm);
}

static const struct x86_form *find_form(const struct x86_fields *f, uint8_t modrm)
{
	static const struct x86_forms *const maps[][2] = {
		{ &x86_one_byte },
		{ &x86_0f_integer, &x86_0f_vector },
		{ &x86_0f38 },
		{ &x86_0f3a },
		[5] = { &x86_map5 },
		{ &x86_map6 },
		[FIRST_XOP_MAP] = { &x86_xop8 },
		{ &x86_xop9 },
		{ &x86_xop10 },
	};

	for (size_t i = 0; f->map < ARRAY_SIZE(maps) && i < 2 && maps[f->map][i]; i++) {
		const struct x86_forms *forms = maps[f->map][i];

		for (const struct x86_form *form = forms->at; form < forms->at + forms->count;
		     form++)
			if (matches(form, f, modrm))
				return form;
	}
	return NULL;
}

static uint8_t extended(const struct reader *r, uint8_t bits, uint8_t extension)
{
	return (bits & 7) | (r->rex & extension ? 8 : 0);
}

static void read_modrm(struct reader *r)
{
	struct x86_fields *f = r->fields;
	uint8_t modrm = cursor_u8(&r->c), mod = modrm >> 6;

	f->reg = extended(r, modrm >> 3, REX_R);
	f->rm = extended(r, modrm, REX_B);
	f->memory = mod != 3 && !(f->form->does & NO_MEMORY);
	if (!f->memory)
		return;

	bool scaled = (modrm & 7) == 4;
	uint8_t sib = scaled ? cursor_u8(&r->c) : modrm;
	uint8_t index = extended(r, sib >> 3, REX_X);
	bool baseless = mod == 0 && (sib & 7) == 5;

	if (scaled && index != 4) {
		f->index = index;
		f->shift = sib >> 6;
	}
	f->base = !baseless ? extended(r, sib, REX_B) : scaled ? REGISTER_NONE : REGISTER_PC;
	f->short_displacement = mod == 1;
	f->displacement = read_signed(r, baseless || mod == 2 ? 4 : mod);
}

static int immediate_size(const struct x86_fields *f)
{
	static const uint8_t fixed[] = {
		[I8] = 1, [I16] = 2, [I24] = 3, [I32] = 4, [TO_NEAR] = 1, [TO_FAR] = 4,
	};
	int word = f->narrow_operand && !f->w ? 2 : 4;

	switch (f->form->immediate) {
	case I_WORD:
		return word;
	case I_PAIR:
		return f->opcode & 1 ? word : 1;
	case I_FULL:
		return f->w ? 8 : word;
	case I_ADDRESS:
		return f->narrow_address ? 4 : 8;
	default:
		return fixed[f->form->immediate];
	}
}

bool x86_split(const uint8_t *bytes, size_t size, struct x86_fields *f)
{
	struct reader r = { cursor_over(bytes, min_of(size, (size_t)LENGTH_LIMIT), 0), f };

	*f = (struct x86_fields){
		.scheme = LEGACY,
		.selector = NP,
		.vector_size = 16,
		.base = REGISTER_NONE,
		.index = REGISTER_NONE,
	};
	read_opcode(&r);
	f->form = find_form(f, peek(&r));
	if (!f->form)
		return false;
	if (f->form->does & BARE)
		f->rm = extended(&r, f->opcode, REX_B);
	else
		read_modrm(&r);
	f->immediate = read_signed(&r, immediate_size(f));
	if (f->form->immediate == I_ADDRESS) {
		f->memory = true;
		f->displacement = f->immediate;
		f->immediate = 0;
	}
	f->length = (uint8_t)r.c.at;
	return !r.c.failure;
}
