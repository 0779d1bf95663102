"""The formats and settings that suit each program."""

from dataclasses import dataclass

from gaitstudio.formats.table import FORMATS, Format
from gaitstudio.model.clip import Travel
from gaitstudio.model.project import Project


@dataclass(frozen=True)
class Preset:
    title: str
    formats: tuple[str, ...]  # the first that suits the project is the default
    advice: str = ""
    travel: Travel = Travel.AS_IS
    godot: bool = False
    unreal: bool = False

    def formats_for(self, project: Project) -> list[Format]:
        sent = project.source is not None and project.source.format == "bridge"
        jointed = len(project.rig.skeleton) > 0
        return [FORMATS[key] for key in self.formats if (sent or key != "bridge") and (jointed or key != "fbx")]


PRESETS = (
    Preset("Plain CSV", ("csv", "keys", "positions")),
    Preset(
        "Unreal",
        ("fbx", "unreal-table", "unreal-curve", "csv"),
        "Import an FBX with Import Attributes as Curves on, and tick Enable Root Motion on the sequence.",
        Travel.ROOT,
        unreal=True,
    ),
    Preset(
        "Unity",
        ("fbx", "unity"),
        "For an FBX, turn Anim. Compression off and Animated Custom Properties on.",
        Travel.ROOT,
    ),
    Preset(
        "Godot",
        ("glb", "gltf", "csv"),
        "Set the AnimationTree's Root Motion Track to the top bone. Import settings are written beside the file.",
        Travel.ROOT,
        godot=True,
    ),
    Preset(
        "Blender", ("bridge", "glb", "fbx", "bvh"), "Contact curves and key types reach Blender only by the add-on."
    ),
    Preset("Any format", tuple(FORMATS)),
)
