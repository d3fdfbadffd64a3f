"""Settings: flags, then `NUKE_*` variables, then the repository's `nuke.toml`, then the user's `config.toml`."""
