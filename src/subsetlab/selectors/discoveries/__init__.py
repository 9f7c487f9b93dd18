"""``Discoveries``: the terms of each column, a model of them, the search for one, and the trial of each pick."""
