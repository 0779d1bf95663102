"""The parts of the main window that surround the editors and the viewport."""
