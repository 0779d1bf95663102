"""What a VRM or a VRM animation states about its humanoid and its expressions, in the terms of VRM 1.0."""

from typing import Any, NamedTuple

from gaitstudio.formats.gltf.container import Json

AVATAR, OLD_AVATAR, ANIMATION = "VRMC_vrm", "VRM", "VRMC_vrm_animation"
PRESET_EXPRESSIONS = (
    *("happy", "angry", "sad", "relaxed", "surprised", "neutral", "aa", "ih", "ou", "ee", "oh"),
    *("blink", "blinkLeft", "blinkRight"),
)
_RENAMED_PRESETS = {
    "joy": "happy",
    "sorrow": "sad",
    "fun": "relaxed",
    "blink_l": "blinkLeft",
    "blink_r": "blinkRight",
    "a": "aa",
    "i": "ih",
    "u": "ou",
    "e": "ee",
    "o": "oh",
}


class Bind(NamedTuple):
    """A morph target that an expression moves."""

    node: int
    target: int
    weight: float  # when the expression is at 1


def human_nodes(document: Json) -> dict[str, int]:
    """The humanoid's nodes by bone. What is not a node is left out, since the joints can be recognised without."""
    stated = {}
    for entry in _items(document, "extensions", OLD_AVATAR, "humanoid", "humanBones").values():
        bone = str(_value(entry, "bone")).replace("ThumbProximal", "ThumbMetacarpal")
        stated[bone.replace("ThumbIntermediate", "ThumbProximal")] = entry
    for extension in (AVATAR, ANIMATION):
        stated = _items(document, "extensions", extension, "humanoid", "humanBones") or stated
    nodes = {bone: _node(document, entry) for bone, entry in stated.items() if str(bone).isalpha()}
    return {bone: node for bone, node in nodes.items() if node is not None}


def expression_nodes(document: Json) -> dict[str, int]:
    """The nodes of a VRM animation whose X position is an expression's weight."""
    nodes = {str(name): _node(document, entry) for name, entry in _expressions(document, ANIMATION).items()}
    return {name: node for name, node in nodes.items() if node is not None}


def expression_binds(document: Json) -> dict[str, list[Bind]]:
    """An avatar's expressions that move morph targets."""
    found: dict[str, list[tuple[Any, Any, float]]] = {}  # the node, the stated bind and its weight's unit
    for group in _items(document, "extensions", OLD_AVATAR, "blendShapeMaster", "blendShapeGroups").values():
        found[preset_named(str(_value(group, "presetName"))) or str(_value(group, "name"))] = [
            (node, bind, 0.01)
            for bind in _items(group, "binds").values()
            for node, described in _items(document, "nodes").items()
            if _value(described, "mesh") == _value(bind, "mesh")
        ]
    for name, entry in _expressions(document, AVATAR).items():
        found[str(name)] = [(_node(document, bind), bind, 1.0) for bind in _items(entry, "morphTargetBinds").values()]
    return {
        name: [
            Bind(node, bind["index"], bind["weight"] * unit)
            for node, bind, unit in binds
            if node is not None and type(_value(bind, "index")) is int
            if type(_value(bind, "weight")) in (int, float) and 0 < bind["weight"] * unit <= 1
        ]
        for name, binds in found.items()
    }


def preset_named(name: str) -> str | None:
    """The expression that every avatar knows under this name or its name in VRM 0, in any letter case."""
    return ({preset.lower(): preset for preset in PRESET_EXPRESSIONS} | _RENAMED_PRESETS).get(name.lower())


def _expressions(document: Json, extension: str) -> dict[Any, Any]:
    stated = _value(document, "extensions", extension, "expressions")
    return _items(stated, "preset") | _items(stated, "custom")


def _node(document: Json, entry: Any) -> int | None:
    node, nodes = _value(entry, "node"), document.get("nodes", [])
    return node if type(node) is int and 0 <= node < len(nodes) else None


def _value(item: Any, *keys: str) -> Any:
    """What lies under these keys in an extension, which may have any shape. None if nothing does."""
    for key in keys:
        item = item.get(key) if isinstance(item, dict) else None
    return item


def _items(item: Any, *keys: str) -> dict[Any, Any]:
    """The same for an object, or for a list by its indices."""
    found = _value(item, *keys)
    return dict(enumerate(found)) if isinstance(found, list) else found if isinstance(found, dict) else {}
