/* Instructions as text. */
#pragma once

#include "isa/insn.h"

enum syntax {
	SYNTAX_ATT, /* on x86-64; arm64 has but one */
	SYNTAX_INTEL,
};

#define LISTING_TEXT_SIZE 128

/* Set @isa and @syntax, and leave the rest zero. */
struct lister {
	enum isa isa;
	enum syntax syntax;
	struct capstone *capstone;
};

/* 0, or -ELIBACC if Capstone, which arm64 needs, is not installed. It works even then. */
int lister_open(struct lister *lister);
void lister_close(struct lister *lister);

/*
 * Writes the instruction that starts the @size > 0 @bytes and lies at @address, and gives its
 * length. Bytes that are no known instruction are written as an assembler's data.
 */
size_t lister_write(const struct lister *lister, const uint8_t *bytes, size_t size,
		    uint64_t address, char text[LISTING_TEXT_SIZE]);

/* For the files of the listing. @insn is what @bytes decode to. */
void listing_arm64(const struct lister *lister, const uint8_t *bytes, const struct insn *insn,
		   char text[LISTING_TEXT_SIZE]);

/* False if it has no text for @insn. The static executable has its own of these two. */
bool listing_x86(const struct lister *lister, const uint8_t *bytes, const struct insn *insn,
		 char text[LISTING_TEXT_SIZE]);
extern const bool listing_x86_uses_capstone;
