#compdef runner
# Commands and flags come from the program's own --help.

local program=$words[1] kind
local -a described names kinds

if (( CURRENT == 2 )); then
    described=(${(f)"$($program --help |
        sed -n '/^Examples/q; s/^  \([a-z-]*\)  */\1:/p')"})
    _describe command described
elif [[ $PREFIX == -* ]]; then
    described=(${(f)"$($program $words[2] --help 2>/dev/null |
        sed -n 's/^  \(-., \)\?\(--[a-z-]*\)[^ ]*  */\2:/p')"})
    _describe option described
else
    case $words[2] in
    list) names=(profiles suites results) ;;
    token) names=(create list revoke) ;;
    info | validate | parse) kinds=(profiles) ;;
    benchmark | install | calibrate) kinds=(suites profiles results) ;;
    *) kinds=(results) ;;
    esac
    for kind in $kinds; do
        names+=(${(f)"$($program list $kind --json 2>/dev/null |
            sed -n 's/^ *"name": "\([^"\\]*\)",\?$/\1/p')"})
    done
    compadd -a names
    _files
fi
