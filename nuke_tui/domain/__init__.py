"""Types, events, the fold and the protocols' rules. Nothing here touches a file, a clock or a model."""
