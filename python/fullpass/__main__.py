"""`python -m fullpass` is the `fullpass` command."""

from fullpass._cli import main

main()
