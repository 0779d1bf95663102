"""The parts of a glTF document that we read, typed so that a wrong one is refused with its place."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

Index = Annotated[int, Meta(ge=0, le=2**53)]
Vector = tuple[float, float, float]
Vector4 = tuple[float, float, float, float]


class Part(Struct, rename="camel", kw_only=True):
    name: str | None = None
    extensions: dict[str, Any] | None = None
    extras: Any = None

    def extension(self, name: str) -> dict[str, Any] | None:
        found = self.extensions.get(name) if self.extensions else None
        return found if isinstance(found, dict) else None

    def extra(self, name: str) -> Any:
        return self.extras.get(name) if isinstance(self.extras, dict) else None


class Buffer(Part):
    byte_length: Index = 0
    uri: str | None = None


class BufferView(Part):
    buffer: Index
    byte_length: Index
    byte_offset: Index = 0
    byte_stride: Index = 0


class SparseIndices(Part):
    buffer_view: Index
    component_type: Literal[5121, 5123, 5125]
    byte_offset: Index = 0


class SparseValues(Part):
    buffer_view: Index
    byte_offset: Index = 0


class Sparse(Part):
    count: Index
    indices: SparseIndices
    values: SparseValues


class Accessor(Part):
    component_type: int
    count: Index
    type: str
    buffer_view: Index | None = None
    byte_offset: Index = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Node(Part):
    children: tuple[Index, ...] = ()
    translation: Vector = (0.0, 0.0, 0.0)
    rotation: Vector4 = (0.0, 0.0, 0.0, 1.0)
    scale: Vector = (1.0, 1.0, 1.0)
    matrix: Annotated[tuple[float, ...], Meta(min_length=16, max_length=16)] | None = None
    mesh: Index | None = None
    skin: Index | None = None
    camera: Index | None = None
    weights: tuple[float, ...] = ()


class Instancing(Part):
    attributes: dict[str, Index]


class Scene(Part):
    nodes: tuple[Index, ...] = ()


class Skin(Part):
    joints: tuple[Index, ...] = ()
    inverse_bind_matrices: Index | None = None


class Primitive(Part):
    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: int = 4
    targets: tuple[dict[str, Index], ...] = ()


class Mesh(Part):
    primitives: tuple[Primitive, ...] = ()
    weights: tuple[float, ...] = ()


class TextureUse(Part):
    index: Index
    tex_coord: Index = 0
    scale: float = 1.0  # of a normal map
    strength: float = 1.0  # of an occlusion map


class TextureTransform(Part):
    offset: tuple[float, float] = (0.0, 0.0)
    rotation: float = 0.0
    scale: tuple[float, float] = (1.0, 1.0)
    tex_coord: Index | None = None


class Surface(Part):
    base_color_factor: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    base_color_texture: TextureUse | None = None
    metallic_roughness_texture: TextureUse | None = None
    metallic_factor: float = 1.0
    roughness_factor: float = 1.0


class Material(Part):
    pbr_metallic_roughness: Surface | None = None
    normal_texture: TextureUse | None = None
    emissive_texture: TextureUse | None = None
    occlusion_texture: TextureUse | None = None
    alpha_mode: str = "OPAQUE"
    alpha_cutoff: float = 0.5
    emissive_factor: tuple[float, ...] = ()
    double_sided: bool = False


class EmissiveStrength(Part):
    emissive_strength: float = 1.0


class SpecularGlossiness(Part):
    diffuse_factor: tuple[float, ...] = ()
    diffuse_texture: TextureUse | None = None
    glossiness_factor: float = 1.0


class Texture(Part):
    source: Index | None = None
    sampler: Index | None = None


class TextureSampler(Part):
    wrap_s: int = 10497
    wrap_t: int = 10497


class Image(Part):
    uri: str | None = None
    buffer_view: Index | None = None


class Target(Part):
    path: str
    node: Index | None = None


class Channel(Part):
    sampler: Index
    target: Target


class Meshopt(Part):
    buffer: Index
    byte_length: Index
    byte_stride: Index
    count: Index
    mode: str
    byte_offset: Index = 0
    filter: str = "NONE"


class Draco(Part):
    buffer_view: Index
    attributes: dict[str, Index]


class Sampler(Part):
    input: Index
    output: Index
    interpolation: Literal["LINEAR", "STEP", "CUBICSPLINE"] = "LINEAR"


class Animation(Part):
    channels: tuple[Channel, ...] = ()
    samplers: tuple[Sampler, ...] = ()


class Document(Part):
    accessors: tuple[Accessor, ...] = ()
    animations: tuple[Animation, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    images: tuple[Image, ...] = ()
    materials: tuple[Material, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    nodes: tuple[Node, ...] = ()
    samplers: tuple[TextureSampler, ...] = ()
    scene: Index = 0
    scenes: tuple[Scene, ...] = ()
    skins: tuple[Skin, ...] = ()
    textures: tuple[Texture, ...] = ()
    extensions_used: tuple[str, ...] = ()
    extensions_required: tuple[str, ...] = ()
