# shellcheck shell=bash
# Completion for cudagrade. Commands, options, exercises and findings come from the program itself.

_cudagrade() {
    local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} choices=
    if ((COMP_CWORD == 1)); then
        choices=$("$program" --help | sed -n 's/^  \([a-z]*\)  .*/\1/p')
    elif [[ $word == -* ]]; then
        choices=$("$program" "$command" --help 2>/dev/null | grep -oE '^  (-h, )?--[a-z-]+' | grep -oE -- '--.*')
    elif [[ $previous == --device ]]; then
        choices="auto cpu gpu"
    elif [[ $previous == explain ]]; then
        choices=$("$program" explain | cut -d: -f1)
    elif [[ $previous =~ ^(check|new|verify|--exercise|--from)$ ]]; then
        choices=$("$program" list | cut -d' ' -f1)
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _cudagrade cudagrade
