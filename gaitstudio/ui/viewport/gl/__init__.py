"""Drawing with OpenGL 3.3 through PyOpenGL. Qt provides the context and the framebuffers."""
