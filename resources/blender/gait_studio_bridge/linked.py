"""Linked rigs. Blender saves nothing on one without a library override, and no new property even with it."""

from typing import Any

from .exchange import Refusal


def is_linked(armature: Any) -> bool:
    return armature.library is not None or armature.override_library is not None


def holds_a_rig(item: Any) -> bool:
    """Whether it is the empty that File > Link makes for a collection with an armature."""
    collection = item and item.instance_collection
    return bool(collection and collection.library and any(each.type == "ARMATURE" for each in collection.all_objects))


def keeps_property(armature: Any, name: str) -> bool:
    """Whether a custom property of this name is still on the armature when the file is opened again."""
    return armature.override_library is None or name in armature.override_library.reference


def editable(context: Any, armature: Any) -> Any:
    """The armature, or the library override that takes its place in the scene, so that it keeps an action."""
    if armature.library is not None:
        armature = _override(context, armature)
        context.view_layer.update()
        context.view_layer.objects.active = armature
        armature.select_set(True)
    if armature.override_library is not None:
        armature.override_library.is_system_override = False
    return armature


def _override(context: Any, armature: Any) -> Any:
    scene = context.scene
    local = [scene.collection, *(each for each in scene.collection.children_recursive if each.library is None)]
    for parent in local:
        for child in parent.children:
            if child.library is not None and armature in child.all_objects[:]:
                return _override_collection(context, parent, child, armature)
    for item in [item for item in scene.objects if item.library is not None and _follows(item, armature)]:
        item.override_create(remap_local_usages=True)
    return _made(armature.override_create(remap_local_usages=True), armature)


def _override_collection(context: Any, parent: Any, collection: Any, armature: Any) -> Any:
    made = collection.override_hierarchy_create(context.scene, context.view_layer, do_fully_editable=True)
    overrides = (item for item in _made(made, armature).all_objects if item.override_library)
    found = _made(next((item for item in overrides if item.override_library.reference == armature), None), armature)
    if collection in parent.children[:]:
        parent.children.unlink(collection)
    if made not in context.scene.collection.children_recursive:
        parent.children.link(made)
    return found


def _follows(item: Any, armature: Any) -> bool:
    deformed = any(modifier.type == "ARMATURE" and modifier.object == armature for modifier in item.modifiers)
    return deformed or item.parent == armature


def _made(override: Any, armature: Any) -> Any:
    if override is None:
        raise Refusal(f"{armature.name} is linked, and Blender cannot override it. Make it local, and fetch again.")
    return override
