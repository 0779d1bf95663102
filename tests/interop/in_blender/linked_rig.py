"""Links a rig from a library in each way, uses the panel on it, and opens the saved shot again."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import bpy
import ik_rig

request = json.loads(sys.argv[1])
folder = Path(request["folder"])
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.extensions.package_install_files(filepath=request["zip"], repo="user_default", enable_on_install=True)


def save_library():
    armature = ik_rig.build_armature({})
    ik_rig.hang_right_foot(armature)
    ik_rig.add_body(armature)
    armature.animation_data_create().action = ik_rig.key_cycle(armature)
    character = bpy.data.collections.new("Character")
    character.use_fake_user = True
    for item in bpy.data.objects:
        character.objects.link(item)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "library.blend"))


def rigs():
    return sorted((item for item in bpy.context.scene.objects if item.type == "ARMATURE"), key=lambda item: item.name)


def select(item):
    bpy.context.view_layer.update()
    bpy.context.view_layer.objects.active = item
    item.select_set(True)


def panel():
    layout = MagicMock()
    bpy.types.GAITSTUDIO_PT_bridge.draw(SimpleNamespace(layout=layout), bpy.context)
    return layout


def fields():
    """What the panel draws: each field's name, and the data that holds it."""
    return {call.args[1]: call.args[0] for call in panel().method_calls if call[0] in ("prop", "prop_search")}


def fill_in(name, value):
    owner = fields()[name]
    assert not owner.is_property_readonly(name), f"{name} is locked"
    setattr(owner, name, value)


def link(way):
    scene = bpy.context.scene
    with bpy.data.libraries.load(str(folder / "library.blend"), link=True) as (_, wanted):
        wanted.collections = ["Character"]
    (character,) = wanted.collections
    if way == "objects":
        for item in character.objects:
            scene.collection.objects.link(item)
    elif way == "collection":
        scene.collection.children.link(character)
    elif way == "instance":
        empty = bpy.data.objects.new("Character", None)
        empty.instance_type, empty.instance_collection = "COLLECTION", character
        scene.collection.objects.link(empty)
        select(empty)
        getattr(bpy.ops.object, panel().operator.call_args.args[0].removeprefix("object."))()
    else:
        for _ in range(2):
            character.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)


def round_trip(sent):
    bpy.ops.gait_studio.send()
    subprocess.run([*request["unpack"], str(sent)], check=True)
    bpy.ops.gait_studio.fetch()


def reopen(shot):
    bpy.ops.wm.save_as_mainfile(filepath=str(shot))
    bpy.ops.wm.open_mainfile(filepath=str(shot))
    select(rigs()[0])


def played():
    scene, armature = bpy.context.scene, rigs()[0]
    (body,) = (item for item in scene.objects if item.type == "MESH" and item.parent == armature)
    (holder,) = (item for item in scene.objects if "contact_l" in item)
    answer = {"foot": [], "skin": [], "contact": []}
    for frame in range(*map(round, armature.animation_data.action.frame_range)):
        scene.frame_set(frame)
        answer["foot"].append((armature.matrix_world @ armature.pose.bones["foot.L"].head)[:])
        answer["skin"].append(body.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices[0].co[:])
        answer["contact"].append(holder["contact_l"])
    return answer


def trip(way):
    bpy.ops.wm.read_homefile(use_empty=True)
    link(way)
    select(rigs()[0])
    sent, shot = folder / f"{way}.gaitx", folder / f"{way}.blend"
    fill_in("path_kind", "CURVE")
    fill_in("path_curve", ik_rig.add_curve())
    fill_in("file", str(sent))
    round_trip(sent)
    reopen(shot)
    answer = played()
    round_trip(sent)
    reopen(shot)
    answer |= {"again": played(), "objects": sorted(item.type for item in bpy.context.scene.objects), "panels": []}
    for rig in rigs():
        select(rig)
        shown = fields()["cycle"]
        answer["panels"].append([shown.cycle and shown.cycle.name, shown.path_kind, Path(shown.file).name])
    return answer


def refused_send():
    (folder / "taken.gaitx").mkdir()
    fill_in("file", str(folder / "taken.gaitx"))
    try:
        bpy.ops.gait_studio.send()
    except RuntimeError as error:
        return str(error)


save_library()
answers = {"refused": refused_send()} | {way: trip(way) for way in request["ways"]}
Path(sys.argv[2]).write_text(json.dumps(answers))
os._exit(0)  # bpy can hang or crash while it shuts down
