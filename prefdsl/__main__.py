"""`python -m prefdsl` is the `prefdsl` command."""

from prefdsl.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
