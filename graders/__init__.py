"""Grading for the model evaluation workbook. Kept empty: student processes import this package."""
