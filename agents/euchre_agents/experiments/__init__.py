"""Experiments: sweeps over settings and seeds, comparisons across seeds, and datasets."""
