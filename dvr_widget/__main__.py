from dvr_widget.cli.main import main

main()
