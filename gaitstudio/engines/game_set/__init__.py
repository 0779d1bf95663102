"""Makes a game's clips from an idle and a cycle: loops in each direction, starts, stops, pivots and turns."""
