# DESCRIPTION

Prints the script with which _SHELL_ completes tacho's commands, options, formats,
sort keys, events, metrics, processes and files, and the program after *--*. An
installed tacho has put these scripts where the shells find them. This command is
for an executable that was only copied.

The scripts ask tacho for each completion, so they need no update when it changes.

# EXIT STATUS

@exit-read

# FILES

_~/.local/share/bash-completion/completions/tacho_
	Where bash finds a user's script, if bash-completion is installed.
	Otherwise, source it from _~/.bashrc_.

_\_tacho_, in a directory of *fpath*
	Where zsh finds it. It may also be sourced after *compinit*.

_~/.config/fish/completions/tacho.fish_
	Where fish finds it.

# SEE ALSO

*tacho*(1), *tacho-help*(1)
