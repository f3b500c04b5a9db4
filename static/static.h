/*
 * The static executable is the ordinary build's objects, and this folder. The linker takes a member
 * of an archive only for a name that is still undefined, so a file here that defines all the names
 * of one of tacho's files stands in for it. The C library's functions are wrapped instead.
 */
#pragma once

/* Declares own_@name, which gets every call of @name. meson.build lists the name as wrapped. */
#define WRAP(name) __attribute__((used)) __typeof__(name) own_##name __asm__("__wrap_" #name)

/* Declares the array @name, with the bytes of the file @path, and @name_end just after it. */
#define EMBED(name, path)                                                                          \
	__asm__(".pushsection .rodata\n"                                                           \
		".balign 16\n"                                                                     \
		".globl " #name ", " #name "_end\n" #name ": .incbin \"" path "\"\n" #name         \
		"_end:\n"                                                                          \
		".popsection");                                                                    \
	extern const char name[], name##_end[] /* NOLINT(bugprone-macro-parentheses) */
