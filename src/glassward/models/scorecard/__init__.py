"""A points score that fits on one page."""
