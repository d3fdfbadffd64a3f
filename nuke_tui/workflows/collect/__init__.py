"""A sweep's collector: it pools the results, merges the branches, publishes and archives."""
