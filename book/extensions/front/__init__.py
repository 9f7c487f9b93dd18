"""The pages that belong to no one topic: the front page, how methods are compared, and what was reproduced."""
