"""Readers and writers. Only here do a file's units and axes become ours."""
