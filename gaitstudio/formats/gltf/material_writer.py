"""Writes a skin's materials and textures."""

from gaitstudio.formats.gltf.builder import Builder
from gaitstudio.formats.gltf.container import Json
from gaitstudio.formats.gltf.materials import EMISSIVE_STRENGTH, TEXTURE_TRANSFORM, WRAP_CODES
from gaitstudio.formats.images import as_png_or_jpeg, encode_png, image_file_name, mime_type
from gaitstudio.formats.packed_maps import colour_with_opacity, metal_with_roughness
from gaitstudio.model.skin import (
    COLOUR_MAP,
    EMISSION_MAP,
    METAL_ROUGH_MAP,
    NORMAL_MAP,
    OCCLUSION_MAP,
    OPACITY_MAP,
    Material,
    Skin,
    TextureMapping,
    Wrap,
)


class MaterialWriter:
    """Adds each of a skin's materials and images to a document once, when it is first used."""

    def __init__(self, builder: Builder, skin: Skin) -> None:
        self._builder, self._skin = builder, skin
        self._materials: dict[tuple[int, bool], int] = {}

    def number(self, index: int, white: bool) -> int:
        """The material's index in the file. It is `white` for a mesh whose vertex colours already hold its colour."""
        if (index, white) not in self._materials:
            described = self._described(self._skin.materials[index], white)
            self._materials[index, white] = self._builder.add("materials", described)
        return self._materials[index, white]

    def _described(self, material: Material, white: bool) -> Json:
        surface: Json = {
            "baseColorFactor": [1.0, 1.0, 1.0, material.colour[3]] if white else list(material.colour),
            "metallicFactor": material.metallic,
            "roughnessFactor": material.roughness,
        }
        described: Json = {"name": material.name, "doubleSided": material.double_sided, "pbrMetallicRoughness": surface}
        if material.blends:
            described["alphaMode"] = "BLEND"
        elif material.cutoff:
            described |= {"alphaMode": "MASK", "alphaCutoff": material.cutoff}
        if brightest := max(material.emission):
            described["emissiveFactor"] = [part / max(brightest, 1.0) for part in material.emission]
        if brightest > 1:
            described["extensions"] = self._builder.extension(EMISSIVE_STRENGTH, {"emissiveStrength": brightest})
        for role, holder, key, more in (
            (COLOUR_MAP, surface, "baseColorTexture", {}),
            (METAL_ROUGH_MAP, surface, "metallicRoughnessTexture", {}),
            (NORMAL_MAP, described, "normalTexture", {"scale": material.normal_strength}),
            (EMISSION_MAP, described, "emissiveTexture", {}),
            (OCCLUSION_MAP, described, "occlusionTexture", {"strength": material.occlusion_strength}),
        ):
            name, content, mapping = self._map(material, role)
            if (image := self._image(name, content)) is not None:
                holder[key] = self._texture_use(image, mapping) | more
        return described

    def _map(self, material: Material, role: str) -> tuple[str, bytes, TextureMapping]:
        """One map of a material. Its image has no content if the material lacks it."""
        packed = None
        if role == COLOUR_MAP and OPACITY_MAP in material.maps:
            packed = colour_with_opacity(self._skin, material)
        elif role == METAL_ROUGH_MAP and role not in material.maps:
            packed = metal_with_roughness(self._skin, material)
        if packed is not None:
            return f"{material.name} {role}", encode_png(packed.pixels), packed.mapping
        if role not in material.maps:
            return "", b"", TextureMapping()
        image = self._skin.images[material.maps[role]]
        return image_file_name(image.name), image.content, material.mapping(role)

    def _image(self, name: str, content: bytes) -> int | None:
        images = self._builder.images
        if content and content not in images and (plain := as_png_or_jpeg(content)):
            place = {"bufferView": self._builder.add_view(plain), "mimeType": mime_type(plain)}
            images[content] = self._builder.add("images", {"name": name, **place})
        return images.get(content)

    def _texture_use(self, image: int, mapping: TextureMapping) -> Json:
        builder, texture = self._builder, {"source": image}
        if mapping.wrap != (Wrap.REPEAT, Wrap.REPEAT):
            across, down = (WRAP_CODES[wrap] for wrap in mapping.wrap)
            texture["sampler"] = builder.add("samplers", {"wrapS": across, "wrapT": down})
        use: Json = {"index": builder.add("textures", texture)}
        if 0 < mapping.uv_set < len(self._skin.uv_sets):
            use["texCoord"] = mapping.uv_set
        if (mapping.offset, mapping.scale, mapping.rotation) != ((0, 0), (1, 1), 0):
            placing = {"offset": list(mapping.offset), "scale": list(mapping.scale), "rotation": mapping.rotation}
            use["extensions"] = builder.extension(TEXTURE_TRANSFORM, placing)
        return use
