"""Time every command, public function and dashboard page: `python -m benchmarks.commands`."""
