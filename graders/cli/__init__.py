"""One module for each `workbook` command. Heavy imports wait until a command runs."""
