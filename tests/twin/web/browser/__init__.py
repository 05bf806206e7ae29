"""A package, so that its modules share one browser and one dashboard through package-scoped fixtures."""
