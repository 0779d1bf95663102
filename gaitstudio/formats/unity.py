"""Writes plain curves as a Unity `.anim`. Each drives the Animator parameter of its name."""

import json
from collections.abc import Sequence

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.selection import key_frames, output_keys, output_plain_channels, output_rate, output_times
from gaitstudio.formats.types import ExportSettings
from gaitstudio.maths.arrays import Bools, Floats
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.project import Project

# A key's tangentMode: bit 0 breaks the tangents, bits 1-4 give the left one's mode and bits 5-8 the right one's.
BROKEN, LEFT_SHIFT, RIGHT_SHIFT = 1, 1, 5
LINEAR, CONSTANT = 2, 3

CLIP = """\
%YAML 1.1
%TAG !u! tag:unity3d.com,2011:
--- !u!74 &7400000
AnimationClip:
  m_ObjectHideFlags: 0
  m_CorrespondingSourceObject: {{fileID: 0}}
  m_PrefabInstance: {{fileID: 0}}
  m_PrefabAsset: {{fileID: 0}}
  m_Name: {name}
  serializedVersion: 6
  m_Legacy: 0
  m_Compressed: 0
  m_UseHighQualityCurve: 1
  m_RotationCurves: []
  m_CompressedRotationCurves: []
  m_EulerCurves: []
  m_PositionCurves: []
  m_ScaleCurves: []
  m_FloatCurves:
{curves}  m_PPtrCurves: []
  m_SampleRate: {rate:.9g}
  m_WrapMode: 0
  m_AnimationClipSettings:
    serializedVersion: 2
    m_StartTime: 0
    m_StopTime: {stop:.9g}
    m_LoopTime: {loop:d}
  m_EditorCurves:
{curves}  m_EulerEditorCurves: []
  m_HasGenericRootTransform: 0
  m_HasMotionFloatCurves: 0
  m_Events:{events}
"""
EVENT = """
  - time: {time:.9g}
    functionName: OnMarker
    data: {name}
    objectReferenceParameter: {{fileID: 0}}
    floatParameter: 0
    intParameter: 0
    messageOptions: 1"""  # which needs no receiver
CURVE = """\
  - curve:
      serializedVersion: 2
      m_Curve:
{keys}      m_PreInfinity: 2
      m_PostInfinity: 2
      m_RotationOrder: 4
    attribute: {name}
    path:
    classID: 95
    script: {{fileID: 0}}
"""
KEY = """\
      - serializedVersion: 3
        time: {:.9g}
        value: {:.9g}
        inSlope: {}
        outSlope: {}
        tangentMode: {}
        weightedMode: 0
        inWeight: 0.33333334
        outWeight: 0.33333334
"""


def write(project: Project, clips: Sequence[Clip], options: ExportSettings) -> bytes:
    clip = clips[0]
    names = output_plain_channels(clip, options)
    if not names:
        raise GaitError(
            f"{clip.name} has no contact curves or other plain curves, which are all that a Unity .anim takes. "
            "Bake contacts first, or export the motion as FBX."
        )
    frames = key_frames(clip, options)
    times = output_times(clip, frames)
    curves = "".join(
        CURVE.format(name=_quoted(name), keys=_keys(times, *output_keys(clip.curves[name], frames))) for name in names
    )
    whole = options.frame_range in (None, (clip.start, clip.end))
    rate, loop = float(output_rate(clip, options)), whole and (clip.loops or clip.role == ClipRole.CYCLE)
    events = "".join(
        EVENT.format(time=np.interp(marker.frame, frames, times), name=_quoted(marker.name))
        for marker in clip.markers
        if frames[0] <= marker.frame <= frames[-1]
    )
    return CLIP.format(
        name=_quoted(clip.name), curves=curves, events=events or " []", rate=rate, stop=times[-1], loop=loop
    ).encode()


def _quoted(text: str) -> str:
    """A JSON string is a YAML one too, so that no name can be taken for syntax."""
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _keys(times: Floats, values: Floats, held: Bools) -> str:
    needed = np.ones(len(times), bool)
    needed[1:-1] = (values[1:-1] != values[:-2]) | (values[1:-1] != values[2:])
    times, values, held = times[needed], values[needed], held[needed][:-1].tolist()
    slopes = (np.diff(values) / np.diff(times)).tolist()
    sides = [
        ("Infinity", CONSTANT) if step else (f"{slope:.9g}", LINEAR) for slope, step in zip(slopes, held, strict=True)
    ]
    flat = ("0", LINEAR)
    return "".join(
        KEY.format(time, value, left[0], right[0], BROKEN | left[1] << LEFT_SHIFT | right[1] << RIGHT_SHIFT)
        for time, value, left, right in zip(times, values, [flat, *sides], [*sides, flat], strict=True)
    )
