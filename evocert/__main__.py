"""The `evocert` command."""

import sys

from evocert.cli.main import run_program as main

__all__ = ["main"]

if __name__ == "__main__":
    sys.exit(main())
