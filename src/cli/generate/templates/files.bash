
# Offers options only after a dash, and as the first word files as well as subcommands.
# Where nothing is on offer, bash completes files by itself.
_rgs_with_files() {
    local word offered
    _rgs "$@"
    [[ $2 == -* || $3 == --generate ]] && return 0
    offered=("${COMPREPLY[@]}")
    COMPREPLY=()
    [[ $3 == -* ]] && return 0
    for word in "${offered[@]}"; do
        [[ $word == -* ]] || COMPREPLY+=("$word")
    done
    [[ $COMP_CWORD -eq 1 && ${#COMPREPLY[@]} -gt 0 ]] || return 0
    compopt -o filenames 2>/dev/null
    while IFS= read -r word; do
        COMPREPLY+=("$word")
    done < <(compgen -f -- "$2")
}
complete -F _rgs_with_files -o bashdefault -o default rgs
