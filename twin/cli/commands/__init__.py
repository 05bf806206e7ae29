"""One module per command, registered in `twin.cli.main`."""
