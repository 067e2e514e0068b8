from offline_eval.cli.main import main

main()
