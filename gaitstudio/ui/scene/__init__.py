"""Several actors in the window: their commands, their panel and the export of a scene."""
