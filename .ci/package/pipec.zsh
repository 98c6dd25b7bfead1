#compdef pipec
# Completes pipec's commands and options from its own help.
if ((CURRENT == 2)); then
  compadd -- --help --version $(pipec --help | sed -n '/^COMMANDS/,$s/^  \([a-z]\+\) .*/\1/p')
elif [[ $PREFIX == -* ]]; then
  compadd -- $(pipec $words[2] --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]+')
elif [[ $words[2] == emit ]] && ((CURRENT == 3)); then
  compadd ast types lineage plan llvm
else
  _files
fi
