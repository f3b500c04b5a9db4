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

/* 0, or -ELIBACC if Capstone, which it loads for arm64, is not installed. It works even then. */
int lister_open(struct lister *lister);
void lister_close(struct lister *lister);

/*
 * Writes the instruction that starts the @size > 0 @bytes and lies at @address, and gives its
 * length. Bytes that are no known instruction are written as an assembler's data.
 */
size_t lister_write(const struct lister *lister, const uint8_t *bytes, size_t size,
		    uint64_t address, char text[LISTING_TEXT_SIZE]);

/* For the files of the listing. Each gives the length, or 0 if there is no instruction. */
size_t listing_x86(enum syntax syntax, const uint8_t *bytes, size_t size, uint64_t address,
		   char text[LISTING_TEXT_SIZE]);
size_t listing_arm64(struct capstone *capstone, const uint8_t *bytes, uint64_t address,
		     char text[LISTING_TEXT_SIZE]);
struct capstone *capstone_open(void);
void capstone_close(struct capstone *capstone);
