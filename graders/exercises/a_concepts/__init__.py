"""Part A: what the metrics mean, worked by hand."""
