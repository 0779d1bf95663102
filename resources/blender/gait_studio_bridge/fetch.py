"""Turns Gait Studio's result into a new action."""

from math import ceil
from typing import Any

import bpy
from mathutils import Matrix

from . import actions, linked
from .exchange import Refusal
from .settings import own_settings


def apply(context: Any, armature: Any, result: dict[str, Any]) -> str:
    """Assigns the new action, and says what was done. The root goes back to rest, because the controls now travel."""
    _check(armature, result)
    scene, was_overridden = context.scene, armature.library is not None
    settings = own_settings(scene, armature)
    armature = linked.editable(context, armature)
    if was_overridden:
        settings.armature = armature
    animation, bones = armature.animation_data or armature.animation_data_create(), armature.pose.bones
    if old := animation.action:
        old.use_fake_user = True  # or Blender would drop the cycle when the file is saved
        if settings.cycle is None:  # a library's action and a local one may share a name
            settings.cycle = old if old.name == result["cycle"] else bpy.data.actions.get(result["cycle"])

    holder = actions.new_action(armature, result["action"])
    for entry in result["curves"]:
        actions.add_curve(holder, entry, entry["bone"] or "Object")
    for frame, name in result["markers"]:
        animation.action.pose_markers.new(name).frame = round(frame)
    done = f"Fetched the action {animation.action.name}{', onto a new library override' * was_overridden}."
    kept = [entry for entry in result["properties"] if linked.keeps_property(armature, entry["property"])]
    _add_properties(armature, holder, kept)
    if others := [entry for entry in result["properties"] if entry not in kept]:
        empty = _contacts_empty(scene, armature, settings)
        _add_properties(empty, actions.new_action(empty, f"{animation.action.name} contacts"), others)
        done += f" Its contacts are on the empty {empty.name}."
    if result["root"] in bones:
        bones[result["root"]].matrix_basis = Matrix()
    if result["object_basis"]:
        armature.matrix_basis = Matrix(result["object_basis"])
    scene.frame_end = max(scene.frame_end, ceil(result["end"]))
    scene.frame_set(scene.frame_current)
    return done


def _check(armature: Any, result: dict[str, Any]) -> None:
    bones = armature.pose.bones
    missing = sorted({entry["bone"] for entry in result["curves"]} - {"", *bones.keys()})
    if missing:
        raise Refusal(f"{armature.name} has no bone named {missing[0]}. Select {result['armature']}, which was sent.")
    changed = [
        name for name, mode in result["rotation_modes"].items() if name in bones and bones[name].rotation_mode != mode
    ]
    if changed:
        raise Refusal(f"The rotation mode of {changed[0]} has changed since Send. Change it back, or send again.")
    if armature.animation_data and armature.animation_data.use_tweak_mode:
        raise Refusal("An NLA strip is being tweaked. Leave tweak mode first.")


def _add_properties(owner: Any, holder: Any, entries: list[dict[str, Any]]) -> None:
    for entry in entries:
        name = entry["property"]
        owner[name] = float(entry["points"][0][1])
        actions.add_curve(holder, entry | {"property": f'["{bpy.utils.escape_identifier(name)}"]'}, "Contacts")


def _contacts_empty(scene: Any, armature: Any, settings: Any) -> Any:
    """The same one on every Fetch, so that drivers which read it keep working."""
    if settings.contacts is None:
        settings.contacts = bpy.data.objects.new(f"{armature.name} contacts", None)
        settings.contacts.parent, settings.contacts.empty_display_size = armature, 0.1
    if settings.contacts not in scene.objects[:]:
        scene.collection.objects.link(settings.contacts)
    return settings.contacts
