"""Gait Studio's panel in the 3D view's sidebar, with Send and Fetch."""

import subprocess
from pathlib import Path
from typing import Any

import bpy
from bpy.props import PointerProperty, StringProperty

from . import exchange, fetch, linked, send
from .settings import GaitStudioLinkedRigs, GaitStudioSettings, shown_settings


class GaitStudioPreferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    program: StringProperty(
        name="Gait Studio", subtype="FILE_PATH", description="The program that Send starts. Empty only writes the file"
    )

    def draw(self, context: Any) -> None:
        self.layout.prop(self, "program")


def _sent_path(context: Any) -> Path:
    armature = context.object
    if chosen := shown_settings(context.scene, armature).file:
        return Path(bpy.path.abspath(chosen)).with_suffix(exchange.SUFFIX)
    blend = Path(bpy.data.filepath) if bpy.data.filepath else Path(bpy.app.tempdir, "untitled.blend")
    return blend.with_name(f"{blend.stem}_{bpy.path.clean_name(armature.name)}{exchange.SUFFIX}")


def _command(chosen: str) -> list[str]:
    """A macOS application is a folder, which only `open` can start."""
    program = Path(bpy.path.abspath(chosen))
    return ["open", "-a", str(program)] if program.suffix == ".app" else [str(program)]


def _armature_is_active(context: Any) -> bool:
    return context.object is not None and context.object.type == "ARMATURE" and context.mode in ("OBJECT", "POSE")


class GAITSTUDIO_OT_send(bpy.types.Operator):
    """Write the armature, its meshes, the cycle and the path to a file that Gait Studio opens"""

    bl_idname = "gait_studio.send"
    bl_label = "Send"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _armature_is_active(context)

    def execute(self, context: Any) -> set[str]:
        path = _sent_path(context)
        try:
            document = send.describe(context, context.object, shown_settings(context.scene, context.object))
            exchange.write(path, document)
        except exchange.Refusal as refusal:
            self.report({"ERROR"}, str(refusal))
            return {"CANCELLED"}
        for warning in document["warnings"]:
            self.report({"WARNING"}, warning)
        self.report({"INFO"}, f"Sent. Open {path} in Gait Studio.")
        entry = context.preferences.addons.get(__package__)
        if entry and entry.preferences and entry.preferences.program:
            try:
                subprocess.Popen([*_command(entry.preferences.program), str(path)])
            except OSError as error:
                self.report({"WARNING"}, f"Gait Studio did not start ({error.strerror}). Check it in the preferences.")
        return {"FINISHED"}


class GAITSTUDIO_OT_fetch(bpy.types.Operator):
    """Bring the walk back from Gait Studio as a new action on this armature"""

    bl_idname = "gait_studio.fetch"
    bl_label = "Fetch"
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012 (Blender wants a set)

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE", "HIDDEN"})
    filter_glob: StringProperty(default=f"*{exchange.SUFFIX}", options={"HIDDEN"})

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _armature_is_active(context)

    def invoke(self, context: Any, event: Any) -> set[str]:
        expected = exchange.result_path(_sent_path(context))
        if expected.is_file():
            return self.execute(context)
        self.filepath = str(expected)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Any) -> set[str]:
        path = Path(self.filepath) if self.filepath else exchange.result_path(_sent_path(context))
        try:
            done = fetch.apply(context, context.object, exchange.read_result(path))
        except exchange.Refusal as refusal:
            self.report({"ERROR"}, str(refusal))
            return {"CANCELLED"}
        self.report({"INFO"}, done)
        return {"FINISHED"}


class GAITSTUDIO_PT_bridge(bpy.types.Panel):
    bl_label = "Gait Studio"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Gait Studio"

    def draw(self, context: Any) -> None:
        layout, armature = self.layout, context.object
        if linked.holds_a_rig(armature):
            layout.label(text="This linked collection holds a rig.")
            layout.operator("object.make_override_library")
            return
        if not _armature_is_active(context):
            layout.label(text="Select an armature, in Object or Pose Mode.")
            return
        settings = shown_settings(context.scene, armature)
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(settings, "cycle")
        layout.prop_search(settings, "root", armature.data, "bones")
        layout.prop(settings, "path_kind")
        if settings.path_kind != "NONE":
            layout.prop(settings, "path_action" if settings.path_kind == "ACTION" else "path_curve")
        layout.prop(settings, "file")
        row = layout.row(align=True)
        row.operator(GAITSTUDIO_OT_send.bl_idname, icon="EXPORT")
        row.operator(GAITSTUDIO_OT_fetch.bl_idname, icon="IMPORT")


CLASSES = (
    GaitStudioPreferences,
    GaitStudioSettings,
    GaitStudioLinkedRigs,
    GAITSTUDIO_OT_send,
    GAITSTUDIO_OT_fetch,
    GAITSTUDIO_PT_bridge,
)


def register() -> None:
    for kind in CLASSES:
        bpy.utils.register_class(kind)
    bpy.types.Object.gait_studio = PointerProperty(type=GaitStudioSettings)
    bpy.types.Scene.gait_studio = PointerProperty(type=GaitStudioLinkedRigs)


def unregister() -> None:
    del bpy.types.Object.gait_studio, bpy.types.Scene.gait_studio
    for kind in reversed(CLASSES):
        bpy.utils.unregister_class(kind)
