from varkit.cli import main

main()
