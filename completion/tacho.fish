# Completion of tacho for fish. `tacho completion --next` does the thinking.

function __tacho_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l current (string unescape -- "$typed")
    set -l program (string replace --regex -- '^~/' "$HOME/" $words[1])
    type --quiet -- $program; or return
    set -l lines ($program completion --next -- $words[2..-1] "$current" 2>/dev/null)
    set -l head (string split -- \t "$lines[1]")
    set -l rest (string sub --start (math (string length -- "$head[2]") + 1) -- "$typed")

    switch $head[1]
        case words
            string join -- \n "$head[2]"$lines[2..-1]
        case files
            # A command that does not exist completes to files.
            string join -- \n "$head[2]"(complete --do-complete "__tacho_files $rest")
        case directories
            string join -- \n "$head[2]"(__fish_complete_directories "$rest" '')
        case command
            set --erase words[1..$head[2]]
            complete --do-complete (string join -- ' ' (string escape -- $words) "$typed")
    end
end

complete --command tacho --no-files --arguments '(__tacho_complete)'
