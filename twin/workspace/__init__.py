"""The workspace: its settings, its factories for engines and embedders, and `Result`."""
