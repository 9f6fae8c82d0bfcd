from sakin.cli.main import main

main()
