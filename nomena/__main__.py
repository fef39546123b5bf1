from nomena.cli import main

main()
