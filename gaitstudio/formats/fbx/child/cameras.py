"""What the parent needs of a camera."""

from typing import Any

import ufbx

from gaitstudio.formats.fbx.child.wrappers import items, keep

# The property that sets the angle of view, in the order of ufbx's aperture modes.
ZOOM_PROPERTIES = ("FieldOfViewX", "FieldOfView", "FieldOfView", "FocalLength")


def camera_record(node: Any) -> dict[str, Any] | None:
    if (camera := keep(node.camera)) is None:
        return None
    zoom, cuts = ZOOM_PROPERTIES[int(keep(camera.aperture_mode))], keep(ufbx.find_prop(keep(node.props), "cuts"))
    aims = [keep(each.src) for each in items(node.connections_dst) if each.dst_prop == "LookAtProperty"]
    return {
        "perspective": keep(camera.projection_mode) == ufbx.ProjectionMode.PERSPECTIVE,
        "slope": next(iter(keep(camera.field_of_view_tan))),  # from the middle to the side
        "aspect": camera.aspect_ratio,
        "focal_length": camera.focal_length_mm,
        "zooms_by": (zoom, ufbx.find_real(keep(camera.props), zoom, 0.0)),
        "target": next((each.typed_id for each in aims if isinstance(each, ufbx.Node)), -1),
        "cuts": "" if cuts is None else cuts.value_str,
    }
