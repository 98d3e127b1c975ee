"""Reads the record of what code did with scikit-learn, and sets it against the solution's."""
