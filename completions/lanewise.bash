# shellcheck shell=bash
_lanewise() {
  local command=
  ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}
  mapfile -t COMPREPLY < <(compgen -W "$("$1" complete "$command" 2>/dev/null)" -- "$2")
}
complete -o default -F _lanewise lanewise
