"""Train a Rummikub agent. The same as `rummikub train`; see docs/training.md."""

import sys

from agents.apps.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
