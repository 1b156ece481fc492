from titlespider.cli import main

main()
