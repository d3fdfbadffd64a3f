import sys

# `python -m` puts the current folder first, where the audited repository's `click.py` would be run as ours.
if not sys.flags.safe_path:
    del sys.path[0]

from nuke_tui.cli import main

main()
