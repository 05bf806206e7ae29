"""Speed ratios against peers, which `benchmarks.speed` prints."""
