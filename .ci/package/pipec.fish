# Completes pipec's commands and options from its own help.
complete -c pipec -f -n __fish_use_subcommand \
    -a '(pipec --help | string replace -rf "^  ([a-z]+) +" "\$1\t")'
complete -c pipec -n __fish_use_subcommand -l help -l version
complete -c pipec -n 'not __fish_use_subcommand; and string match -q -- "-*" (commandline -ct)' \
    -a '(pipec (commandline -opc)[2] --help 2>/dev/null | string match -ra -- "--[a-z][a-z-]+")'
complete -c pipec -n '__fish_prev_arg_in emit' -f -a 'ast types lineage plan llvm'
