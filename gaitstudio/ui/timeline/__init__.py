"""The dope sheet, and all that it shares with the graph editor."""
