#compdef tacho
# Completion of tacho for zsh. `tacho completion --next` does the thinking.

_tacho() {
    local program=${${(Q)words[1]}/#\~\//$HOME/} line
    local -a lines offers
    lines=(${(f)"$($program completion --next -- "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"})
    local kind=${lines[1]%%$'\t'*} detail=${lines[1]#*$'\t'}

    if [[ $kind == command ]]; then
        shift $detail words
        (( CURRENT -= detail ))
        _normal
        return
    fi
    # What is kept may have quotes in it on the line.
    compset -P "${(b)detail}" || compset -P "*${(b)detail[-1]}"
    case $kind in
    words)
        for line in $lines[2,-1]; do
            line=${${line//\\/\\\\}//:/\\:}
            offers+=("${${line%$'\t'}/$'\t'/:}")
        done
        _describe tacho offers
        ;;
    files) _files ;;
    directories) _files -/ ;;
    esac
}

if [[ $funcstack[1] == _tacho ]]; then
    _tacho "$@"
else
    compdef _tacho tacho
fi
