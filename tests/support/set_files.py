"""Sets as files."""


def obj_of(objects, per_metre=1.0):
    """With Y up. The objects' own placements are ignored."""
    lines, count = [], 1
    for each in objects:
        lines += [f"o {each.name}", *(f"v {x} {z} {-y}" for x, y, z in (each.mesh.vertices * per_metre).tolist())]
        lines += ["f {} {} {}".format(*face) for face in (each.mesh.triangles + count).tolist()]
        count += len(each.mesh.vertices)
    return "\n".join(lines) + "\n"
