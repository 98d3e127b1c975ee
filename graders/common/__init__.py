"""Small parts that every layer uses: errors, files, dates, tables, settings and results."""
