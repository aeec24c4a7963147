"""`python -m jostle`."""

import sys

from jostle._cli import main

if __name__ == "__main__":
    sys.exit(main())
