/* The simulated kernel, as a unit test drives it. docs/simulator.md describes the machines. */
#pragma once

/*
 * Becomes the machine @name of tests/sim/machines, or the one at a path, changed by the JSON object
 * @patch unless that is NULL. Close every event first. A mistake in either ends the program.
 */
void sim_boot(const char *name, const char *patch);
