#!/usr/bin/env python3
"""Django's commands. The same as `nomena manage`."""

import sys

from nomena.cli import main

if __name__ == "__main__":
    sys.argv.insert(1, "manage")
    main()
