"""What is scheduled or about to move, with its odds."""
