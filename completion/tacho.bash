# shellcheck shell=bash
# Completion of tacho for bash. `tacho completion --next` does the thinking.

# Sets "words" to those up to the cursor, and "starts" to the index of each in COMP_WORDS, which
# bash has also split at = and :. Quotes are dropped, and nothing is evaluated.
_tacho_words() {
    local line=${COMP_LINE:0:COMP_POINT} i word spaces
    for ((i = 0; i <= COMP_CWORD; i++)); do
        spaces=${line%%[![:space:]]*}
        line=${line#"$spaces"}
        word=${line:0:${#COMP_WORDS[i]}}
        line=${line#"$word"}
        if [[ $spaces ]] || ((i == 0)); then
            words+=("")
            starts+=("$i")
        fi
        words[${#words[@]} - 1]+=${word//[\"\'\\]/}
    done
}

# Completes the command line that starts at COMP_WORDS[$1].
_tacho_workload() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "$1"
    elif (($1 == COMP_CWORD)); then
        compopt -o filenames
        mapfile -t COMPREPLY < <(compgen -c -- "$2")
    else
        compopt -o default
    fi
}

_tacho() {
    local words=() starts=() lines kind detail line kept
    _tacho_words
    mapfile -t lines < <("${words[0]/#\~\//$HOME/}" completion --next -- "${words[@]:1}" 2>/dev/null)
    IFS=$'\t' read -r kind detail <<<"${lines[0]-}"
    COMPREPLY=()
    case $kind in
    words)
        # bash replaces only $2, which is what follows the last =, : or quote.
        kept=${words[${#words[@]} - 1]%"${2//\\/}"}
        for line in "${lines[@]:1}"; do
            line=$detail${line%%$'\t'*}
            COMPREPLY+=("${line#"$kept"}")
        done
        ;;
    files) compopt -o default ;;
    directories) compopt -o dirnames ;;
    command) _tacho_workload "${starts[detail]}" "$2" ;;
    esac
}

complete -F _tacho tacho
