"""Talking to models: the gateway process, the conversation loop and its tools."""
