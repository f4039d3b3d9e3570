from dmner_cli.commands.app import main

main()
