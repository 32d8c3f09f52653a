"""Tables in and out: CSV as spreadsheets save it, ARFF, Markdown and LaTeX."""
