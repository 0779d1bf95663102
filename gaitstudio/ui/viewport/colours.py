"""The viewport's palette."""

SKY = "#23262c"
FLOOR = "#3a3e46"
DAY_SKY, DAY_FLOOR = "#b3c3d6", "#70756f"
GRID = "#59606b"
CLAY = {"walkable": "#7c7a78", "obstacle": "#adb6c4", "prop": "#d0a468", "seen": "#9db3a8"}  # where no material is
BLOCK = "#8fb0dc"
ROLES = {"walkable": "#4cc38a", "obstacle": "#e0656a", "prop": "#f0c24b", "seen": "#6aa9f0"}
BONE = "#c3cad6"
TEXT = "#e6e8ec"
LABEL_BOX = "#15171b"
PATH = "#5fa8ff"
HANDLE = "#eef4ff"
HOVER = "#ffe08a"
SELECTED = "#ffa62e"
REFUSED = "#f2555a"
CONTROL = "#e9cd5b"
PLANTED = "#7dffb0"
AXES = ("#ff4d63", "#8bdc3a", "#3f9bff")
BEFORE, AFTER = "#4fb0ff", "#ff8a5c"  # onion skins and motion trails
SLIDE = ("#4cc38a", "#f0c24b", "#f2555a")  # still, doubtful, sliding
