from titlespider.cli.main import main

main()
