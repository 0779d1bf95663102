"""Layers over a keyed walk: offsets, overlays, inserts and looking at a point. None of them moves a held foot."""
