complete --command lanewise --condition __fish_use_subcommand --no-files
complete --command lanewise --arguments '(lanewise complete (commandline -opc)[2] 2>/dev/null)'
