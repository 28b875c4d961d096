"""Products and articles: their model, their canonical form, and how two of them merge and differ."""
