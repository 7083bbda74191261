"""`python -m croupier` is the `croupier` command."""

from _croupier_command import main

main()
