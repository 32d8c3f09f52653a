"""Run folders, model files, plots and the report."""
