/* The text of x86-64 instructions, by Zydis, in the spelling that objdump has taught. */
#include <Zydis/Zydis.h>
#include <stdio.h>

#include "base/macros.h"
#include "base/text.h"
#include "isa/listing.h"

static void set_up(ZydisFormatter *formatter, enum syntax syntax)
{
	static const ZydisFormatterProperty turned_off[] = {
		ZYDIS_FORMATTER_PROP_HEX_UPPERCASE,
		ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
		ZYDIS_FORMATTER_PROP_ADDR_PADDING_RELATIVE,
		ZYDIS_FORMATTER_PROP_DISP_PADDING,
		ZYDIS_FORMATTER_PROP_IMM_PADDING,
	};

	ZydisFormatterInit(formatter, syntax == SYNTAX_INTEL ? ZYDIS_FORMATTER_STYLE_INTEL :
							       ZYDIS_FORMATTER_STYLE_ATT);
	for (size_t i = 0; i < ARRAY_SIZE(turned_off); i++)
		ZydisFormatterSetProperty(formatter, turned_off[i], ZYAN_FALSE);
	ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE);
	ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_IMM_SIGNEDNESS,
				  ZYDIS_SIGNEDNESS_UNSIGNED);
}

/* Zydis writes "jnbe" for "ja". Gives how much of @mnemonic to keep, and what to put after that. */
static size_t usual_condition(const char *mnemonic, const char **ending)
{
	static const char *const conditions[][2] = {
		{ "z", "e" },	{ "nz", "ne" }, { "nbe", "a" },
		{ "nb", "ae" }, { "nle", "g" }, { "nl", "ge" },
	};
	const char *condition = text_after(mnemonic, "j")	    ?:
					text_after(mnemonic, "set") ?:
								      text_after(mnemonic, "cmov");

	for (size_t i = 0; condition && i < ARRAY_SIZE(conditions); i++) {
		if (text_equal(condition, conditions[i][0])) {
			*ending = conditions[i][1];
			return (size_t)(condition - mnemonic);
		}
	}
	*ending = "";
	return strlen(mnemonic);
}

/* What follows the mnemonic. Zydis gives vector instructions a suffix for the size: "movsdq". */
static const char *usual_operands(const ZydisDecodedInstruction *decoded, const char *mnemonic,
				  const char *rest)
{
	ZydisISAExt extension = decoded->meta.isa_ext;

	if (decoded->mnemonic == ZYDIS_MNEMONIC_NOP)
		return "";
	if (extension == ZYDIS_ISA_EXT_BASE || extension == ZYDIS_ISA_EXT_LONGMODE ||
	    extension == ZYDIS_ISA_EXT_X87 || strstr(mnemonic, "si2s"))
		return rest;
	return strchrnul(rest, ' ');
}

const bool listing_x86_uses_capstone = false;

bool listing_x86(const struct lister *lister, const uint8_t *bytes, const struct insn *insn,
		 char text[LISTING_TEXT_SIZE])
{
	ZydisDecoder decoder;
	ZydisFormatter formatter;
	ZydisDecodedInstruction decoded;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	char written[LISTING_TEXT_SIZE - 8];

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	set_up(&formatter, lister->syntax);
	if (ZYAN_FAILED(
		    ZydisDecoderDecodeFull(&decoder, bytes, insn->length, &decoded, operands)) ||
	    ZYAN_FAILED(ZydisFormatterFormatInstruction(&formatter, &decoded, operands,
							decoded.operand_count_visible, written,
							sizeof(written), insn->address, NULL)))
		return false;

	const char *mnemonic = ZydisMnemonicGetString(decoded.mnemonic), *ending;
	const char *start = strstr(written, mnemonic);

	if (!start) {
		text_copy(text, LISTING_TEXT_SIZE, written);
		return true;
	}

	int kept = (int)(start - written) + (int)usual_condition(mnemonic, &ending);

	const char *rest = usual_operands(&decoded, mnemonic, start + strlen(mnemonic));
	const char *operand = strchrnul(rest, ' ');
	bool needs_star = lister->syntax == SYNTAX_ATT &&
			  decoded.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE && *operand &&
			  operands[0].type != ZYDIS_OPERAND_TYPE_IMMEDIATE && operand[1] != '*';

	snprintf(text, LISTING_TEXT_SIZE, "%.*s%s%s%s", kept, written, ending,
		 needs_star ? " *" : "", needs_star ? operand + 1 : rest);
	return true;
}
