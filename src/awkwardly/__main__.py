from awkwardly.cli import main

main()
