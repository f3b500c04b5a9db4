/* libtacho: hardware and software event counts for a piece of your own code. */
#ifndef TACHO_H
#define TACHO_H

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

#ifdef __cplusplus
}
#endif

#endif
