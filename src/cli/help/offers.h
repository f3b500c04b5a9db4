/*
 * What the shell may put in place of the word at the cursor. The scripts of completion/ read it:
 *
 *   words TAB KEPT         and then a line "WORD TAB DESCRIPTION" for each word that may follow
 * KEPT files TAB KEPT         the shell completes a file's name after KEPT directories TAB KEPT
 *   command TAB INDEX      the shell completes the command line that starts at that word
 *
 * KEPT is the start of the word, such as "--event=cycles,". No WORD needs quoting in any shell.
 */
#pragma once

#include <stdio.h>

struct offers {
	FILE *out;
	const char *word;  /* all that is typed of it */
	const char *typed; /* the end of that, which an offer replaces */
};

/* Writes the first line. */
void offers_begin(const struct offers *offers, const char *kind);

/* Writes @word if it starts with what is typed. @description may be NULL, or any user's text. */
void offers_add(const struct offers *offers, const char *word, const char *description);

/* For a name whose letter case does not matter: it follows a user who types in lower case. */
void offers_add_any_case(const struct offers *offers, const char *name, const char *description);
