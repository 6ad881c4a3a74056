# shellcheck shell=bash
# Bash completion for irisbatch. It reads the program's own help, and otherwise offers files.

_irisbatch() {
    local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} choices=
    if ((COMP_CWORD == 1)) || [[ $previous == help ]]; then
        choices="help $("$program" help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')"
    elif [[ $word == -* ]]; then
        choices=$("$program" help "$command" 2>/dev/null |
            sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p')
    elif ((COMP_CWORD == 2)); then # as in "study coupling|seeds"
        choices=$("$program" help "$command" 2>/dev/null | sed -n '2s/.*] \([a-z|]*\) .*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "${choices//|/ }" -- "$word")
}

complete -o default -F _irisbatch irisbatch
