"""Small widgets that the panels and editors share."""
