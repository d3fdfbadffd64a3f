"""The sweep's files and rules, which the coordinator, the workers and the collector share."""
