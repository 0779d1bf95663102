"""The commands that connect to the animator's other programs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller
from gaitstudio.edits.root_bone import add_root_bone, lacks_root_bone
from gaitstudio.formats.names import printable
from gaitstudio.formats.safe_write import write_file
from gaitstudio.formats.table import FORMATS
from gaitstudio.jobs.blender import ADDON_NAME, addon_zip
from gaitstudio.jobs.curve_import import ImportedCurves, import_curves
from gaitstudio.model.project import free_name
from gaitstudio.resource_files import resource
from gaitstudio.ui.export.actions import Exporting
from gaitstudio.ui.tasks import run_task
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.window.files import end_gesture, file_filter

UNREAL_SCRIPT, UNITY_SCRIPT = "gait_studio_curves.py", "GaitStudioLocomotion.cs"
ADD, PUT = "Add as a New Clip", "Replace"


def install(controller: Controller, window: QWidget) -> None:
    controller.actions.add(
        Action(
            "file.import_curves",
            "Import Curves…",
            partial(_import_curves, controller, window),
            "File",
            "import",
            tip="Put the curves of a CSV file on the clip in the editors.",
            icon="curve",
            enabled=lambda: controller.session.clip is not None,
        ),
        Action(
            "clip.add_root_bone",
            "Add Root Bone",
            lambda: controller.edit("Add Root Bone", add_root_bone),
            "Clip",
            "rig",
            tip="Put a joint on the ground above all the others, for a game engine to take root motion from.",
            icon="skeleton",
            enabled=lambda: lacks_root_bone(controller.project.rig),
        ),
        Action(
            "help.blender_addon", "Save the Blender Add-on…", partial(_save_addon, controller, window), "Help", "tools"
        ),
        Action(
            "help.unreal_script", "Save the Unreal Script…", partial(_save_script, controller, window), "Help", "tools"
        ),
        Action(
            "help.unity_script",
            "Save the Unity Script…",
            partial(_save_unity_script, controller, window),
            "Help",
            "tools",
        ),
    )
    Exporting(controller, window)


def _import_curves(controller: Controller, window: QWidget) -> None:
    path = dialogs.ask_open_path(window, "Import Curves", file_filter("Curves", FORMATS["csv"].suffixes))
    if path is None:
        return

    def show(imported: ImportedCurves) -> None:
        old, names, label = project.clip(clip), list(imported.alone.curves), f"Import Curves from {path.name}"
        alone, question = imported.alone, ""
        if not imported.fits:
            question = (
                f"{path.name} runs from frame {alone.start:g} to {alone.end:g}, and {clip} from {old.start:g} to "
                f"{old.end:g}. It looks made for another clip."
            )
        elif replaced := [name for name in names if name in old.curves]:
            question = f"{path.name} would replace {len(replaced)} of the curves of {clip}."
        answer = dialogs.choose(window, "Import Curves", question, [ADD, PUT]) if question else PUT
        if answer == ADD:
            added = replace(imported.alone, name=free_name(printable(path.stem), project.clips))
            controller.edit(label, lambda _: project.with_clip(added), walk=None, clip=added.name)
        elif answer == PUT and controller.edit(label, lambda _: project.with_clip(imported.clip)):
            put = f"Put {', '.join(names) if len(names) < 5 else f'{len(names)} curves'} on {clip}."
            controller.message.emit(" ".join((put, *imported.warnings)))

    end_gesture(controller)
    project, clip, title = controller.project, controller.session.clip or "", f"Reading {path.name}"
    run_task(window, title, lambda *_: import_curves(project, clip, path), show, controller.failed.emit, abandon=True)


def _save_addon(controller: Controller, window: QWidget) -> None:
    advice = "In Blender, choose Edit > Preferences > Add-ons > Install from Disk."
    _save(controller, window, "Blender Add-on", Path(f"{ADDON_NAME}.zip"), addon_zip, advice)


def _save_script(controller: Controller, window: QWidget) -> None:
    advice = "Put the CSV files beside it, select the sequences in Unreal, and choose Tools > Execute Python Script."
    _save(
        controller, window, "Unreal Script", Path(UNREAL_SCRIPT), resource("unreal", UNREAL_SCRIPT).read_bytes, advice
    )


def _save_unity_script(controller: Controller, window: QWidget) -> None:
    advice = "Put it in a folder named Editor in your Unity project, and import the locomotion set again."
    _save(controller, window, "Unity Script", Path(UNITY_SCRIPT), resource("unity", UNITY_SCRIPT).read_bytes, advice)


def _save(
    controller: Controller, window: QWidget, what: str, name: Path, content: Callable[[], bytes], advice: str
) -> None:
    path = dialogs.ask_save_path(window, f"Save the {what}", file_filter(what, [name.suffix]), name)
    if path and run_task(
        window, f"Writing {path.name}", lambda *_: write_file(path, content()), failed=controller.failed.emit
    ):
        controller.message.emit(f"Saved {path.name}. {advice}")
