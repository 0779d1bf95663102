"""Follow-through: the body balances, leans, leads with its head, bends along the path and lets loose parts lag."""
