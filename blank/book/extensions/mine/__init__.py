"""All the code of this study: what makes its numbers, what reads them, and its claims."""
