"""The panel's choices for each rig. A linked rig cannot be written to, so its choices are kept on the scene."""

# Blender declares a property as an annotation that is a call.
# mypy: disable-error-code="valid-type"

from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, PointerProperty, StringProperty

from .linked import is_linked

CHOICES = ("cycle", "root", "path_kind", "path_action", "path_curve", "file")


def _keep_for_rig(changed: Any, context: Any) -> None:
    """Moves a linked rig's first choice from the blank settings to an entry of its own."""
    store = context.scene.gait_studio
    if changed == store.blank and context.object is not None:
        own = own_settings(context.scene, context.object)
        for name in filter(changed.is_property_set, CHOICES):
            setattr(own, name, getattr(changed, name))
            changed.property_unset(name)


class GaitStudioSettings(bpy.types.PropertyGroup):
    armature: PointerProperty(type=bpy.types.Object, options={"HIDDEN"})  # only in the scene's entries
    cycle: PointerProperty(
        name="Cycle",
        type=bpy.types.Action,
        description="The in-place cycle. Empty takes the armature's action",
        update=_keep_for_rig,
    )
    root: StringProperty(
        name="Root", description="The bone that the controls hang from. Empty finds it", update=_keep_for_rig
    )
    path_kind: EnumProperty(
        name="Path",
        items=[
            ("NONE", "Draw It Later", "Start from a default path in Gait Studio"),
            ("ACTION", "Root Action", "An action that moves the root bone or the armature object"),
            ("CURVE", "Curve", "The first spline of a curve object"),
        ],
        update=_keep_for_rig,
    )
    path_action: PointerProperty(name="Action", type=bpy.types.Action, update=_keep_for_rig)
    path_curve: PointerProperty(
        name="Curve", type=bpy.types.Object, poll=lambda _, chosen: chosen.type == "CURVE", update=_keep_for_rig
    )
    file: StringProperty(
        name="File",
        subtype="FILE_PATH",
        description="The exchange file. Empty puts it beside the .blend file",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set(),  # for `//`
        update=_keep_for_rig,
    )
    contacts: PointerProperty(type=bpy.types.Object, options={"HIDDEN"})  # the empty with a linked rig's contacts


class GaitStudioLinkedRigs(bpy.types.PropertyGroup):
    entries: CollectionProperty(type=GaitStudioSettings)
    blank: PointerProperty(type=GaitStudioSettings)  # for a rig without an entry: a panel may add none while it draws


def shown_settings(scene: Any, armature: Any) -> Any:
    """Changes nothing."""
    if not is_linked(armature):
        return armature.gait_studio
    store = scene.gait_studio
    return next((entry for entry in store.entries if entry.armature == armature), store.blank)


def own_settings(scene: Any, armature: Any) -> Any:
    """Adds an entry for a linked rig that has none."""
    store, found = scene.gait_studio, shown_settings(scene, armature)
    if found != store.blank:
        return found
    present = set(scene.objects)
    for index in reversed(range(len(store.entries))):
        if store.entries[index].armature not in present:  # the entry would keep a deleted rig in the file
            store.entries.remove(index)
    entry = store.entries.add()
    entry.armature = armature
    return entry
