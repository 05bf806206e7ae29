"""The peers of the speed table. Each is a script that runs in an environment of its own."""
