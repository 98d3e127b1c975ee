"""The only code that knows nbgrader: its pipeline stages and its gradebook."""
