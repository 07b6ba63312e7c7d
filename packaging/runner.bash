# shellcheck shell=bash
# Completion for runner. Commands and flags come from its own --help.

_runner_names() {
    local kind
    for kind in "${@:2}"; do
        "$1" list "$kind" --json 2>/dev/null | sed -n 's/^ *"name": "\([^"\\]*\)",\?$/\1/p'
    done
}

_runner_candidates() {
    local program=${COMP_WORDS[0]} command=${COMP_WORDS[1]} word=$1 previous=$2
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        "$program" --help | awk '/^Examples/ { exit } /^  [a-z]/ { print $1 }'
    elif [[ $word == -* ]]; then
        "$program" "$command" --help 2>/dev/null | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p'
    elif [[ $previous == -* ]] && "$program" "$command" --help 2>/dev/null | grep -qe "$previous="; then
        "$program" "$command" --help | sed -n "s/.*$previous=\([^ ]*|[^ ]*\).*/\1/p" |
            tr '|' '\n' | grep '^[a-z]'
    else
        case $command in
        list) printf '%s\n' profiles suites results ;;
        token) printf '%s\n' create list revoke ;;
        info | validate | parse) _runner_names "$program" profiles ;;
        benchmark | install | calibrate) _runner_names "$program" suites profiles results ;;
        *) _runner_names "$program" results ;;
        esac
    fi
}

# Names are matched by hand: compgen -W would expand a result's name as shell text.
_runner() {
    local word=${COMP_WORDS[COMP_CWORD]} candidate
    COMPREPLY=()
    while IFS= read -r candidate; do
        [[ $candidate != "$word"* ]] || COMPREPLY+=("$(printf %q "$candidate")")
    done < <(_runner_candidates "$word" "${COMP_WORDS[COMP_CWORD - 1]}")
}

complete -o default -F _runner runner
