"""Any plot, held against the figure that the instructor's solution drew.

Both figures go through the same reader. The solution's gives the series to find and their names, and the
code that judges the shipped kinds of plot then finds them in the student's.
"""
