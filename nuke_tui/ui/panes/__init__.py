"""The panes of the run screen. Each draws the state in `sync`."""
