"""A course folder: its settings, its gradebook, late work and totals."""
