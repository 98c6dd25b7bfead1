# Completes pipec's commands and options from its own help.
_pipec() {
  local word=${COMP_WORDS[COMP_CWORD]} words
  if ((COMP_CWORD == 1)); then
    words="--help --version $("$1" --help | sed -n '/^COMMANDS/,$s/^  \([a-z]\+\) .*/\1/p')"
  elif [[ $word == -* ]]; then
    words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]+')
  elif [[ ${COMP_WORDS[1]} == emit ]] && ((COMP_CWORD == 2)); then
    words="ast types lineage plan llvm"
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word" | sort -u)
}
complete -o default -F _pipec pipec
