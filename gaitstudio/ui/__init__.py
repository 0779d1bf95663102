"""The window: the only code, with `app`, that touches Qt or OpenGL."""
