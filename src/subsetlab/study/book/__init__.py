"""Build the book, or open it in JupyterLab."""
