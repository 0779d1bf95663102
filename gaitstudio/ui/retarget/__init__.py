"""Adding the clips of other files and other skeletons."""
