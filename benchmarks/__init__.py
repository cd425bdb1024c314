"""Speed and memory, as ratios within one run. `make bench` runs them; docs/performance.md has the method."""
