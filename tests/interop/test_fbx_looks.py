"""Blender renders what we write of each kind of material as it renders the source."""

from itertools import pairwise

import numpy as np
import pytest

from gaitstudio.cli.main import main
from tests.support import material_chart as chart

TILE_PIXELS = 16
MAX_DIFFERENCE = 0.03  # of the range, on average over a tile; sampling noise gives up to half of it
DARK, GOLD = (0.1, 0.1, 0.1), (0.8, 0.6, 0.3)
FBX_CASES = {  # as settings of Blender's PrincipledBSDFWrapper
    "plain": {"base_color": (0.8, 0.2, 0.1)},
    "tiled": {"base_color_texture": {"image": "colours", "scale": (0.5, 0.25, 1)}},
    "shifted": {"base_color_texture": {"image": "colours", "scale": (0.7, 1.5, 1), "translation": (0.2, 0.3, 0)}},
    "turned": {"base_color_texture": {"image": "colours", "scale": (0.5, 0.5, 1), "rotation": (0, 0, 0.6)}},
    "clamped": {"base_color_texture": {"image": "colours", "scale": (0.3, 0.3, 1), "extension": "EXTEND"}},
    "visor": {"base_color": (0.9, 0.1, 0.1), "alpha": 0.4},
    # With partial alpha in the colour map, Blender's importer would darken the source itself.
    "leaf": {"base_color_texture": {"image": "leaf"}, "alpha_texture": {"image": "leaf"}},
    "lace": {"base_color_texture": {"image": "grey"}, "alpha_texture": {"image": "mesh"}},
    "lamp": {"base_color": DARK, "emission_color": (0, 0.4, 0.25), "emission_strength": 2},
    "sign": {"base_color": DARK, "emission_color_texture": {"image": "colours"}, "emission_strength": 0.5},
    "steel": {"base_color": GOLD, "metallic": 0.8, "roughness": 0.35},
    "worn": {"base_color": GOLD, "metallic": 1, "roughness_texture": {"image": "grey"}},
    "plated": {"base_color": GOLD, "roughness": 0.3, "metallic_texture": {"image": "grey"}},
    "bumpy": {"normalmap_texture": {"image": "bumps"}, "normalmap_strength": 0.6},
    "prop": {"base_color_texture": {"image": "colours"}},
}


def rendered_tiles(blender, source, suffixes, names):
    """By name: its pixels in the source, and in a file of each suffix that we made from the one before."""
    files = [source, *(source.with_name(f"{number}.{suffix}") for number, suffix in enumerate(suffixes))]
    for before, after in pairwise(files):
        assert main(["export", str(before), "-o", str(after)]) == 0
    side = chart.COLUMNS * TILE_PIXELS
    pixels = blender("render.py", {"files": files, "side": side, "frame": 0, "sun": True})
    tiles = np.reshape(pixels, (len(files), chart.COLUMNS, TILE_PIXELS, chart.COLUMNS, TILE_PIXELS, 4))[..., :3]
    return {name: tiles[:, at // chart.COLUMNS, 1:-1, at % chart.COLUMNS, 1:-1] for at, name in enumerate(names)}


@pytest.fixture(scope="module")
def from_gltf(blender, tmp_path_factory):
    source = chart.write_chart(tmp_path_factory.mktemp("gltf") / "source.gltf")
    return rendered_tiles(blender, source, ("fbx", "glb"), chart.CASES)


@pytest.fixture(scope="module")
def from_fbx(blender, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fbx")
    for name in chart.IMAGES:
        (folder / f"{name}.png").write_bytes(chart.png(name))
    corners = list(map(chart.tile_corner, range(len(FBX_CASES))))
    blender("material_chart.py", {"folder": folder, "size": chart.TILE_METRES, "cases": FBX_CASES, "corners": corners})
    return rendered_tiles(blender, folder / "source.fbx", ("fbx", "glb"), FBX_CASES)


def check(tiles, case):
    source, *ours = tiles[case]
    others = [each[0] for name, each in tiles.items() if name != case]
    assert min(np.abs(other - source).mean() for other in others) > MAX_DIFFERENCE, "the picture tells the cases apart"
    assert [np.abs(each - source).mean() for each in ours] == pytest.approx([0, 0], abs=MAX_DIFFERENCE)


@pytest.mark.parametrize("case", chart.CASES)
def test_a_gltfs_material_looks_the_same_in_our_fbx_and_back(from_gltf, case):
    check(from_gltf, case)


@pytest.mark.parametrize("case", FBX_CASES)
def test_an_fbxs_material_looks_the_same_in_our_fbx_and_glb(from_fbx, case):
    check(from_fbx, case)
