/* Following a target's threads and children with ptrace, to give each its probes before it runs. */
#pragma once

#include "capture/function/watched.h"
#include "target/target.h"

/*
 * One thread must call both, with every signal blocked. The target is let go when that thread ends.
 * A launched command gets its probes at its exec, and running tasks at once.
 */
int follow_attach(struct watched *watched, const struct target *target, struct tacho_error *err);

/* Takes samples and new threads until @stop_fd is readable or closed. */
void follow_until(struct watched *watched, int stop_fd);
