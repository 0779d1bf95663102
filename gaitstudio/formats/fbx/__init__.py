"""FBX: read through ufbx in a child process, and written as binary 7.4."""
