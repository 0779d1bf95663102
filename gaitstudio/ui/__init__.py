"""The window: the only code, with `app`, that touches Qt or OpenGL."""

from gaitstudio.ui.overrides import guard_overrides

guard_overrides()
