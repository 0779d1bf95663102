"""`python -m gaitstudio`."""

from gaitstudio.app import main

if __name__ == "__main__":
    raise SystemExit(main())
