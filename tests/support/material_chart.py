"""A glTF with a square tile for each way in which a material can look, written without our writer."""

import base64
import io
import json

import numpy as np
from PIL import Image

COLUMNS, TILE_METRES = 5, 0.48  # they fill the picture that tests/interop/in_blender/render.py takes
RED, GREEN, BLUE, YELLOW = (230, 30, 30), (30, 200, 30), (30, 30, 230), (230, 230, 30)
IMAGES = {  # the quarters, in reading order
    "colours": [RED, GREEN, BLUE, YELLOW],
    "holes": [(*RED, 255), (*GREEN, 0), (*BLUE, 70), (*YELLOW, 180)],
    "leaf": [(*RED, 255), (*GREEN, 0), (*BLUE, 0), (*YELLOW, 255)],
    "mesh": [(*RED, 200), (*RED, 0), (*RED, 255), (*RED, 100)],
    "packed": [(255, 20, 255), (60, 250, 255), (255, 20, 0), (60, 250, 0)],
    "grey": [(20,) * 3, (250,) * 3, (250,) * 3, (90,) * 3],
    "bumps": [(220, 128, 215), (35, 128, 215), (128, 220, 215), (128, 35, 215)],
}
CLAMPED, MIRRORED = len(IMAGES), len(IMAGES) + 1  # textures of the first image, after one for each image


def png(name):
    pixels = np.uint8(IMAGES[name]).reshape(2, 2, -1).repeat(16, axis=0).repeat(16, axis=1)
    Image.fromarray(pixels).save(packed := io.BytesIO(), "PNG")
    return packed.getvalue()


def use(image, **placing):
    index = list(IMAGES).index(image) if image in IMAGES else image
    return {"index": index} | ({"extensions": {"KHR_texture_transform": placing}} if placing else {})


def material(colour=(1, 1, 1, 1), image=None, metal=0, rough=1, packed=None, **more):
    surface = {"baseColorFactor": colour, "metallicFactor": metal, "roughnessFactor": rough}
    surface |= {key: each for key, each in (("baseColorTexture", image), ("metallicRoughnessTexture", packed)) if each}
    return {"pbrMetallicRoughness": surface, "doubleSided": True, **more}


DARK = (0.1, 0.1, 0.1, 1)
CASES = {
    "plain": material((0.8, 0.2, 0.1, 1)),
    "tinted": material((0.2, 1, 0.5, 1), use("colours")),
    "tiled": material(image=use("colours", scale=[2, 3])),
    "shifted": material(image=use("colours", scale=[1.5, 0.7], offset=[0.2, 0.3])),
    "turned": material(image=use("colours", scale=[2, 1], rotation=0.6)),
    "clamped": material(image=use(CLAMPED, scale=[3, 3])),
    "mirrored": material(image=use(MIRRORED, scale=[2, 2])),
    "visor": material((0.9, 0.1, 0.1, 0.4), alphaMode="BLEND"),
    "veil": material((1, 1, 1, 0.7), use("holes"), alphaMode="BLEND"),
    "faded": material((1, 1, 1, 0.4), use("colours"), alphaMode="BLEND"),
    "cut": material(image=use("holes"), alphaMode="MASK", alphaCutoff=0.5),
    "solid": material(image=use("holes")),
    "lamp": material(DARK, emissiveFactor=[0, 0.8, 0.5]),
    "sign": material(DARK, emissiveFactor=[0.2, 1, 0.6], emissiveTexture=use("colours")),
    "unlit": material(DARK, emissiveTexture=use("colours")),
    "apart": material(
        DARK,
        use("colours"),
        emissiveFactor=[1, 1, 1],
        emissiveTexture=use("grey", scale=[2, 2], offset=[0.1, 0.3], rotation=0.5),
    ),
    "steel": material((0.8, 0.6, 0.3, 1), metal=0.8, rough=0.35),
    "mail": material((0.8, 0.6, 0.3, 1), metal=0.9, rough=0.6, packed=use("packed")),
    "bumpy": material((0.7, 0.7, 0.7, 1), normalTexture=use("bumps")),
    "prop": material(image=use("grey")),  # the last, which no joint moves
}


def tile_corner(number):
    """X and height of its lower left corner."""
    return (number % COLUMNS - COLUMNS / 2) * TILE_METRES, number // COLUMNS * TILE_METRES


def write_chart(file):
    def data(content, kind):
        return f"data:{kind};base64,{base64.b64encode(content).decode()}"

    square = np.float32([[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]])
    arrays = np.pad(square * TILE_METRES, ((0, 0), (0, 1))), np.abs(square - np.float32([0, 1]))
    attributes, tiles = {"POSITION": 0, "TEXCOORD_0": 1}, range(len(CASES))
    nodes = [{"name": name, "mesh": at, "translation": [*tile_corner(at), 0]} for at, name in enumerate(CASES)]
    bounds = {"min": [0, 0, 0], "max": [TILE_METRES, TILE_METRES, 0]}
    document = {
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_texture_transform"],
        "scenes": [{"nodes": [len(CASES), tiles[-1]]}],
        "nodes": [*nodes, {"name": "Bone", "children": list(tiles[:-1])}],
        "skins": [{"joints": [len(CASES)]}],
        "meshes": [{"primitives": [{"attributes": attributes, "material": at}]} for at in tiles],
        "materials": [{"name": name, **each} for name, each in CASES.items()],
        "images": [{"name": name, "uri": data(png(name), "image/png")} for name in IMAGES],
        "textures": [*({"source": at} for at in range(len(IMAGES))), *({"source": 0, "sampler": at} for at in (0, 1))],
        "samplers": [{"wrapS": wrap, "wrapT": wrap} for wrap in (33071, 33648)],
        "buffers": [{"byteLength": 120, "uri": data(b"".join(map(bytes, arrays)), "application/octet-stream")}],
        "bufferViews": [{"buffer": 0, "byteLength": 72}, {"buffer": 0, "byteOffset": 72, "byteLength": 48}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3", **bounds},
            {"bufferView": 1, "componentType": 5126, "count": 6, "type": "VEC2"},
        ],
    }
    file.write_text(json.dumps(document))
    return file
