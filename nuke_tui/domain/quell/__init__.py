"""The rules of a quell, as pure functions of the state. Those that change the ledger give the events that do."""
