"""A sweep's workers: they read, have their findings judged, fix, and write their results."""
