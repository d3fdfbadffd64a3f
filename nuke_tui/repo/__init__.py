"""The audited repository: git, scope, frozen text, symbols, packs and analyzers. It runs none of its code."""
