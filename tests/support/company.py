"""Scenes of the sample biped, and working their actors in the real window."""

from dataclasses import replace
from functools import cache

import numpy as np
from PySide6.QtWidgets import QApplication

import gaitstudio
from gaitstudio.edits.actors import add_actor
from gaitstudio.edits.items import rename
from gaitstudio.model.project import Project
from gaitstudio.model.references import Kind
from gaitstudio.model.terrain import Role, SetObject, Terrain
from tests.support.house import cuboids
from tests.support.real_input import click, press, type_text
from tests.support.shots import one_cycle
from tests.support.viewing import pixel_of

DOORWAY = ((-9, -0.2, 0), (-0.7, 0.2, 3)), ((0.7, -0.2, 0), (9, 0.2, 3))  # across the path of `alone`


def company(**routes):
    """A biped for each name, on a path through those points. The first is active."""
    project = Project()
    for name, points in routes.items():
        project = add_actor(project, one_cycle(*points), name)[0]
    return project.as_actor(next(iter(routes)))


@cache
def crossing():
    """Ann and Bob would reach the origin on the same frame."""
    return company(Ann=((0, 4), (0, -4)), Bob=((-4, 0), (4, 0)))


@cache
def filmed():
    """`crossing`, cut from a keyed zoom to a tall camera that follows Ann and aims at Bob."""
    project = gaitstudio.camera(crossing(), "Wide", position=(0, -9, 2), look_at=(0, 0, 1), lens=24, frame=0)
    project = gaitstudio.camera(project, "Wide", position=(3, -6, 1), look_at=(0, 0, 1), lens=50, roll=0.2, frame=90)
    project = gaitstudio.camera(project, "Tall", position=(3, 5, 1.5), follows="Ann", aims_at="Bob", aspect=9 / 16)
    return gaitstudio.cut(project, "Tall", 60)


@cache
def alone():
    project = one_cycle((0, 4), (0, -4))
    return rename(project, Kind.ACTOR, project.active, "Ann")


def among(*boxes):
    """`alone`, on a floor with a wall for each pair of corners."""
    walls = (SetObject(f"Wall {at}", cuboids(box), Role.OBSTACLE) for at, box in enumerate(boxes))
    project = alone().with_terrain(Terrain("Set", (SetObject("Floor", cuboids(((-9, -9, -0.1), (9, 9, 0)))), *walls)))
    return project.with_walk(replace(project.actor.walk, terrain="Set"))


def settle(window):
    """The solved scene, once the window shows it."""
    for _ in range(3):
        QApplication.processEvents()
        window.controller.wait()
    return window.controller.solved


def find_command(window, words):
    press(window, "F3")
    palette = QApplication.activePopupWidget() or QApplication.activeModalWidget()
    type_text(palette, words)
    press(palette, "Return")
    settle(window)


def type_into(window, field, text):
    settle(window)
    click(field)
    press(field, "Ctrl+A", "Del")
    type_text(field, text)
    press(field, "Return")
    settle(window)


def joint_of(window, actor, joint):
    """Where the viewport draws it now."""
    moment = window.viewport.moment()
    his = next(each for each in (moment, *moment.others) if each.stage.actor == actor)
    return his.world[his.rig.skeleton.index(joint), :3, 3]


def click_actor(window, actor, joint="head"):
    window.viewport.picture()
    click(window.viewport, pixel_of(window.viewport, joint_of(window, actor, joint)))
    settle(window)


def click_row(window, kind, name):
    tree = window.outliner.tree
    click(tree.viewport(), tree.visualItemRect(window.outliner.row(kind, name)).center())
    settle(window)


def nearest_pass(solved, one, other):
    """Metres between two routes at the same frame, for actors of one rate."""
    first, second = (solved.performances[name].preview.track.position for name in (one, other))
    count = min(len(first), len(second))
    return np.linalg.norm(first[:count] - second[:count], axis=1).min()
