/* Completing the argument of an option. */
#pragma once

#include "cli/command.h"
#include "cli/help/offers.h"

/*
 * The argument's name in the help says what it is: FILE, DIR, PID, EVENTS and so on. For any
 * other name, the offers are those words of the option's help that the option accepts.
 */
void values_offer(const struct command *command, const struct option_group *group,
		  const struct option_spec *spec, struct offers offers);
