"""Code that several shipped exercises use."""
