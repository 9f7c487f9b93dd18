"""Split, fit and score. A protocol is a notebook's checked settings, whose ``run`` returns named data frames.

``ranking``, ``multilabel`` and ``benchmark`` compare selectors, and share the one ``loop``.
"""
