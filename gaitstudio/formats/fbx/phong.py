"""The properties of FBX's Lambert and Phong materials, and of their textures."""

# A mark of ours. The material is to be read as Blender writes one: see `materials`.
METAL_ROUGHNESS = "MetalRoughness"
_COLOURS = "DiffuseColor EmissiveColor AmbientColor TransparentColor SpecularColor ReflectionColor DisplacementColor"
_NUMBERS = (
    "DiffuseFactor EmissiveFactor AmbientFactor TransparencyFactor SpecularFactor ReflectionFactor DisplacementFactor "
    f"Opacity BumpFactor Shininess ShininessExponent {METAL_ROUGHNESS}"
)
PHONG_VALUES = dict.fromkeys(_COLOURS.split(), 3) | dict.fromkeys(_NUMBERS.split(), 1)  # with their widths
TEXTURE_PLACING = {"Translation": (0.0, 0.0, 0.0), "Rotation": (0.0, 0.0, 0.0), "Scaling": (1.0, 1.0, 1.0)}
