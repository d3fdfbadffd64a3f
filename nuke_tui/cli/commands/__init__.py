"""Every click command in a module of this package is a command of `nuke-tui`."""
