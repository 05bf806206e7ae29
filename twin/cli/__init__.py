"""The command line. Workflows are imported only when a command runs."""
