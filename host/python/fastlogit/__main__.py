"""Becomes the fastlogit program that the wheel carries."""

import os
import sys


def main() -> None:
    os.execv(os.path.join(os.path.dirname(__file__), "bin", "fastlogit"), sys.argv)


if __name__ == "__main__":
    main()
