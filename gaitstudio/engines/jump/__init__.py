"""Makes up a jump for any body: its feet, its poses, and the parabola of its centre of mass."""
