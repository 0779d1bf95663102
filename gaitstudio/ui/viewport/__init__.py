"""The 3D viewport: drawing, navigation, and the tools that edit in it."""
