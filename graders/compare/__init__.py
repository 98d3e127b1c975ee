"""Comparisons: (what the student gave, what is expected, tolerances) to a finding."""
