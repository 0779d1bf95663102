"""A retargeting map as JSON: each chain's joints on both skeletons, and the arm spacing in degrees."""

from math import degrees, radians
from pathlib import Path
from typing import Annotated

import msgspec

from gaitstudio.errors import GaitError
from gaitstudio.formats.files import read_file
from gaitstudio.formats.text import decode_text
from gaitstudio.model.retarget_map import MAX_ARM_SPACING_DEG, MIN_ARM_SPACING_DEG, RetargetMap


class _Chain(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    source: tuple[str, ...] | None = None
    target: tuple[str, ...] | None = None


class _File(msgspec.Struct, forbid_unknown_fields=True):
    chains: dict[str, _Chain] = {}
    arm_spacing: Annotated[float, msgspec.Meta(ge=MIN_ARM_SPACING_DEG, le=MAX_ARM_SPACING_DEG)] = 0.0


def map_bytes(chains: RetargetMap) -> bytes:
    rows = {
        name: _Chain(chains.source.get(name), chains.target.get(name)) for name in {**chains.target, **chains.source}
    }
    return msgspec.json.format(msgspec.json.encode(_File(rows, round(degrees(chains.arm_spacing), 6)))) + b"\n"


def read_map(path: Path) -> RetargetMap:
    try:
        found = msgspec.json.decode(decode_text(read_file(path), path.name, "JSON"), type=_File)
    except (msgspec.MsgspecError, RecursionError) as error:
        raise GaitError(f"{path.name} is not a retargeting map: {error}. Correct it, or save it again.") from None
    source = {name: chain.source for name, chain in found.chains.items() if chain.source is not None}
    target = {name: chain.target for name, chain in found.chains.items() if chain.target is not None}
    return RetargetMap(source, target, radians(found.arm_spacing))
