# shellcheck shell=bash
_penstock() {
    # shellcheck disable=SC2034
    local cur prev words cword
    _init_completion -n =: || return
    mapfile -t COMPREPLY < <("$1" --complete "${words[@]:1:cword}" 2>/dev/null | cut -f 1)
}
complete -o default -F _penstock penstock
