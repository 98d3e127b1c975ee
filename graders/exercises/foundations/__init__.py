"""A warm-up: from counting outcomes by hand to a first scorecard."""
