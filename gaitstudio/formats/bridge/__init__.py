"""The file that goes to and from our Blender add-on, whose other half is in resources/blender/."""
