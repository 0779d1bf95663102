"""Drawing with OpenGL 3.3, through Qt's own wrappers: they load at once, and suit every window system."""
