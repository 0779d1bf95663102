"""The sample that ships with the program."""

from pathlib import Path

from gaitstudio.jobs.opening import open_file
from gaitstudio.jobs.walks import add_unpack_walk
from gaitstudio.model.project import Project
from gaitstudio.resource_files import resource


def biped_file() -> Path:
    """A mannequin with the clips Walk, Run and Idle. packaging/make_biped.py makes it."""
    return resource("samples", "biped.glb")


def open_biped() -> Project:
    return open_file(biped_file()).project


def first_launch() -> tuple[Project, str]:
    """The biped walking a curved path, and that walk's name."""
    return add_unpack_walk(open_biped(), "Walk")
