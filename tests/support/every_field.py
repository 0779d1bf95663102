"""Projects that together use every kind of thing that is saved."""

from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np

import gaitstudio as gs
from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import CycleMode, KeyType
from gaitstudio.edits import cameras, gaits, layers
from gaitstudio.edits.stepping import add_step_walk
from gaitstudio.jobs.hands import HoldRequest, with_hold
from gaitstudio.model.clip import Clip, ClipRole, Marker, Sole, Stride
from gaitstudio.model.contact_settings import ClipContacts, ContactSettings, Extra, Method
from gaitstudio.model.follow_through import FULL_FOLLOW_THROUGH
from gaitstudio.model.holds import HandPose, Hold, HoldKind
from gaitstudio.model.layers import Layer, LayerKind
from gaitstudio.model.locks import LockedStretch
from gaitstudio.model.natural_style import STYLES
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.retarget_map import RetargetMap
from gaitstudio.model.rig import Leg
from gaitstudio.model.scene import Actor
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.model.step_settings import StepSettings
from gaitstudio.model.takes import PinnedTake, TakePart, TakeSet
from gaitstudio.model.terrain import Block, BlockKind, Role, SetMesh, SetObject, Terrain
from gaitstudio.model.walk import (
    FootPlacement,
    FootprintEdit,
    Formation,
    Leader,
    RetypedKey,
    RootMotion,
    Unpacking,
    UnpackSettings,
    Walk,
)
from tests.support.dressed import dressed
from tests.support.house import carrying
from tests.support.jumping import JUMP
from tests.support.sample_files import Gltf, opened
from tests.support.shots import WALK, shot
from tests.support.takes import PAUSE, take, with_takes


def full_project(folder):
    project = opened(folder, "kick.glb", Gltf().glb())
    foot = make_curve(
        [0, 4, 9.5], [0.25, 0.25, 1.5], types=[KeyType.EXTREME, KeyType.JITTER, 0], cycle=CycleMode.REPEAT
    )
    cycle = Clip(
        "Cycle é",
        {"foot_ik_l.location.y": foot},
        end=9.5,
        role=ClipRole.CYCLE,
        rotation_orders={"Hips": "ZXY"},
        markers=(Marker(4, "step"),),
        locked=frozenset({"b", "a"}),
        origin="Kick",
        loops=True,
        retargeted=True,
        stride=Stride(1.25, -1.5),
        soles={"foot_ik_l": Sole(np.array([1.0, 0, 0, 0]), np.array([1]), np.array([[0, 0, -0.1]]))},
        contacts=ClipContacts(replaced={"contact_l": None, "contact_r": foot}, settings=ContactSettings(rate=60.0)),
    )
    walk = Walk(
        "Walk",
        Unpacking(UnpackSettings(distance=1.3, placement=FootPlacement.AS_KEYED)),
        "Path",
        cycle.name,
        "Ramp",
        RootMotion.ROOT,
    )
    split = (RetypedKey(0.5, KeyType.EXTREME),)
    project = project.with_character(
        rig=replace(project.rig, legs=(Leg("l", (0,), 1, (), "foot_ik_l", "contact_l"),), body=0, wrong_size=True),
        contact_settings=ContactSettings(method=Method.KEYS, extras=frozenset({Extra.PHASE, Extra.DISTANCE})),
    )
    look = Layer("Look", LayerKind.LOOK_AT, ShotTime(0.0), ShotTime(9.0), actor=project.active)
    leap = Layer("Leap", LayerKind.INSERT, ShotTime(2.0), clip=cycle.name, trim=(1.0, 5.0), speed=2.0, hold=0.5)
    leap = replace(leap, landing=(1.0, -1.0, 0.0))
    part = TakePart(cycle.name, 1.0, 8.0, mirrored=True)
    pin = PinnedTake(ShotTime(1.0), ShotTime(5.0), part)
    walk = walk.with_gaits(takes=TakeSet((cycle.name,), False, (pin,), (part,)))
    ends = Waypoint((0, 0, 0), tag=1), Waypoint((0, -1, 0), tag=2)
    lock = LockedStretch(
        ends, (cycle.start, cycle.end), cycle.end, cycle, np.ones((cycle.frame_count, 8)), np.ones((2, 3))
    )
    follows = replace(
        walk,
        locks=(lock,),
        name="Follow",
        layers=(look, leap),
        phase=0.5,
        leader=Leader(project.active, Formation.LEFT, 0.8),
    )
    grip = Hold(HoldKind.RAIL, "l", HandPose.GRIP, 0.1, (0, 0, 1), ((0, 0, 1), (0, 1, 1)), "Ramp", 0.2, "r")
    held = Layer("Rail", LayerKind.HAND, ShotTime(0.0), hand=grip, object="Ramp", muted=True)
    follows = replace(follows, layers=(look, held))
    extra = Actor("Extra", project.character.name, {follows.name: follows}, follows.name, 0.9, True, False)
    project, camera = cameras.add_camera(project, "Close é", {"camera.location.z": 1.6})
    project = cameras.set_values(project, camera, {"lens": 50.0}, 1010.0, key=True)
    operator = {"follows": project.active, "on_route": True, "aims_at": project.active, "smoothing": 0.5}
    project = cameras.set_camera(project, camera, aspect=2.39, sensor_width=24.9, distance=3.0, locked=True, **operator)
    project = cameras.set_camera(project, camera, avoids_walls=False)
    project = cameras.cut_to(project, camera, 1020.0, 1001.0)
    return (
        project.with_clip(cycle)
        .with_actor(extra)
        .with_scene(fps=Fraction(24), first_frame=1001.0, frame_range=(1001.0, 1050.0))
        .with_path(
            RootPath(
                "Path",
                (
                    Waypoint((0, 0, 0), name="Door"),
                    Waypoint((1, -2, 0), speed=0.5, pause=1, corner=True, straight=True),
                    Waypoint((1, -3, 0), jump=True, jump_height=0.3),
                ),
            )
        )
        .with_terrain(_terrain())
        .with_walk(replace(walk, footprint_edits=(FootprintEdit("foot_ik_l", (0, 1, 0), turn=0.25, retyped=split),)))
    )


def _terrain():
    block = Block(BlockKind.STAIRS, (1.0, 2.0, 0.5), 3)
    mesh = SetMesh(np.eye(3), np.array([[0, 1, 2]]), np.eye(3), (np.eye(3)[:, :2],), np.ones((3, 4)), ((0, 1),), block)
    cup = SetObject("Cup", mesh, Role.PROP, (1.0, 2.0, 3.0), (0.0, 0.0, 0.5), (0.1, 0.1, 0.1), hidden=True)
    skin = dressed().rig.skin
    return Terrain(
        "Ramp", (SetObject("Ramp", mesh), cup), scale=(2, 2, 1), materials=skin.materials, images=skin.images
    )


@cache
def full_shot():
    """A textured character with a gait set under every kind of layer, and a natural walk on the same path."""
    project = shot((0, 0, {"pause": 0.3}), (0, -2), (1, -3, {"pause": 0.3}), follow_through=FULL_FOLLOW_THROUGH)
    project = gaits.force_gait(project, WALK, "Run", ShotTime(40.0), ShotTime(55.0))
    project = layers.add_offset_layer(project, WALK)[0]
    project = layers.add_overlay(project, WALK, "Wave", 10.0, 50.0, "upperarm_r")[0]
    project = layers.add_insert(project, WALK, "Bow", 60.0)[0]
    project = layers.add_look_at(project, WALK, (2.0, -2.0, 1.5), 5.0, 40.0)[0]
    project = with_hold(project, WALK, HoldRequest("left", (2, 8), (0.3, -0.3, 1.0), pose=HandPose.FIST, elbow=0.2))
    project = add_step_walk(project, project.walk(WALK).path, None, StepSettings(natural=STYLES["heavy"]))[0]
    chains = RetargetMap({"head": ("Head",)}, {"head": ("head",)}, 0.1)
    return project.with_character(
        rig=replace(project.rig, skin=dressed().rig.skin), source=None, retarget_maps=(chains,)
    )


@cache
def full_scene():
    """Ann carries a box upstairs by the rail, and Bob starts on a take and jumps, before two cameras."""
    bob = with_takes(shot((-2, 1.8, PAUSE), (-2, -1), (-2, -2, JUMP), (-2, -3.2)), take("Start"))
    project = gs.scene({"Ann": carrying(), "Bob": bob}, first_frame=101)
    project = gs.direct(gs.add_block(project, "House", "stairs", at=(2.4, 0.5, 0))[0], "Bob", scale=0.9, looks_at="Ann")
    project = gs.camera(project, "Wide", position=(0, 6, 2), look_at=(0, -2, 1), lens=24, frame=101)
    project = gs.camera(project, "Wide", position=(3, 4, 2), look_at=(0, -3, 1), lens=35, frame=190)
    project = gs.camera(project, "Close", position=(2, 3, 1.5), follows="Ann", aims_at="Bob")
    return gs.cut(project, "Close", 160)
