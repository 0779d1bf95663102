"""Makes up lifelike cycles for a character that has no animation."""
