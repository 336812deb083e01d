"""`python -m fuzzloom`."""

from fuzzloom.cli import main

raise SystemExit(main())
