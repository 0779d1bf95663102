import io
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest

from gaitstudio.formats import images
from gaitstudio.formats.images import decode_image, encode_png, find_image, texture_warning
from gaitstudio.formats.packed_maps import colour_with_opacity, metal_with_roughness
from gaitstudio.model.skin import COLOUR_MAP, GLOSS_MAP, METAL_MAP, OPACITY_MAP, Image, Material, TextureMapping
from tests.support.dressed import banner_png, dressed


@pytest.fixture
def model(tmp_path):
    """A downloaded file, with pictures and documents round it that are not its own."""
    for name in ("far.png", "home/top.png", "home/Pictures/private.png", "home/textures2/a.png", "home/textures/a.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(banner_png())
    (folder := tmp_path / "home/Downloads").mkdir()
    (folder / "notes.png").write_bytes(b"private")
    return folder / "hero.fbx"


@pytest.mark.parametrize(
    "reference",
    [
        *("../../far.png", "../top.png", "../Pictures/private.png", "..\\Pictures\\private.png", "../textures2/a.png"),
        *("%2E%2E/Pictures/private.png", "../textures/../Pictures/private.png", "../textures/a.txt", "notes.png"),
        *("{home}/Pictures/private.png", "file://{home}/Pictures/private.png", "a\0.png"),
    ],
)
def test_only_images_in_the_models_folder_or_in_textures_are_read(model, reference):
    assert find_image(model, reference.format(home=model.parent.parent)) == b""


@pytest.mark.parametrize(
    ("reference", "place"),
    [("MAPS\\Skin.PNG", "maps/skin.png"), ("C:\\art\\skin.png", "../Textures/Skin.png"), ("a.png", "HERO.fbm/A.png")],
)
def test_an_image_is_found_in_any_letter_case_as_on_windows(tmp_path, reference, place):
    (folder := tmp_path / "source").mkdir()
    (folder / place).parent.mkdir()
    (folder / place).write_bytes(banner_png())
    assert find_image(folder / "hero.fbx", reference) == banner_png()


def test_a_link_counts_as_the_place_that_it_leads_to(model):
    try:
        model.with_name("maps").symlink_to(model.parent.parent / "Pictures")
    except OSError:
        pytest.skip("links cannot be made here")
    assert find_image(model, "maps/private.png") == b""


def test_a_texture_over_the_limit_is_found_and_named_as_too_large(model, monkeypatch):
    monkeypatch.setattr(images, "MAX_TEXTURE_PIXELS", 1000)
    model.with_name("huge.png").write_bytes(banner_png())
    assert find_image(model, "huge.png") == banner_png() and decode_image(banner_png()) is None
    assert "'huge.png' is larger than the limit of 1,000 pixels" in texture_warning("huge.png", banner_png())


def test_shrinking_keeps_the_colour_under_a_transparent_pixel():
    assert decode_image(banner_png(), 8)[-1, -1].tolist() == [255, 255, 255, 0]


def test_grey_in_16_bits_is_not_clipped():
    PIL.Image.fromarray(np.full((2, 2), 0x4000, np.uint16)).save(packed := io.BytesIO(), "PNG")
    assert decode_image(packed.getvalue())[0, 0].tolist() == [64, 64, 64, 255]


def with_images(*greys):
    more = (Image("grey.png", encode_png(np.array(grey, np.uint8))) for grey in greys)
    return replace(dressed().rig.skin, images=(Image("banner.png", banner_png()), *more))


def test_an_opacity_map_with_its_own_tiling_goes_into_the_colours_alpha():
    twice = {OPACITY_MAP: TextureMapping(scale=(2, 1))}
    material = Material(maps={COLOUR_MAP: 0, OPACITY_MAP: 1}, mappings=twice)
    pixels, mapping = colour_with_opacity(with_images([[10, 200]]), material)
    assert mapping == TextureMapping()
    assert pixels[0, 4::8].tolist() == [[255, 0, 0, 10], [255, 0, 0, 200], [0, 255, 0, 10], [0, 255, 0, 200]]


def test_gloss_becomes_roughness_in_green_and_metal_goes_in_blue():
    packed = metal_with_roughness(with_images([[55]], [[30]]), Material(maps={GLOSS_MAP: 1, METAL_MAP: 2}))
    assert packed.pixels[0, 0, 1:3].tolist() == [200, 30]
