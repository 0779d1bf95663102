"""The Qt-free heart of the window: session, history, gestures, actions and recomputing."""
