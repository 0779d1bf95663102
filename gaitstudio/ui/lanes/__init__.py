"""Plots in rows on the time axis, drawn with pyqtgraph."""
