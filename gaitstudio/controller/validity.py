"""Keeps the session pointing at things that exist."""

from dataclasses import replace

import numpy as np

from gaitstudio.controller.session import Selection, Session
from gaitstudio.edits.layers import layer_named
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project
from gaitstudio.model.references import clips_of_walk


def valid_session(project: Project, session: Session) -> Session:
    """The same object if all is well. Where what was shown has gone, the nearest thing that is left is shown."""
    walk, clip = session.walk, session.clip
    if walk not in project.walks:
        first = project.actor.walk if len(project.actors) > 1 else next(iter(project.walks.values()), None)
        walk = None if clip in project.clips or first is None else first.name
    if walk is not None:
        own = clips_of_walk(project, walk)
        clip = clip if clip in own else None
    elif clip not in project.clips:
        clip = min(project.clips, key=lambda name: project.clips[name].role.supporting, default=None)
    if clip != session.clip:
        session = without_clip_state(session)
    if (walk, clip) != (session.walk, session.clip):
        session = replace(session, walk=walk, clip=clip)
    if session.camera is not None and (session.camera not in project.cameras or walk is None or clip is not None):
        session = replace(without_clip_state(session), camera=None)
    if session.layer is not None and (walk is None or layer_named(project.walks[walk], session.layer) is None):
        session = replace(session, layer=None)
    selection = _valid_selection(project, session)
    return session if selection is session.selection else replace(session, selection=selection)


def edited_clip(project: Project, session: Session) -> Clip | None:
    """The keys in the editors: a camera's, or a clip."""
    camera = project.cameras.get(session.camera or "")
    return camera.keys if camera else project.clips.get(session.clip or "")


def without_clip_state(session: Session) -> Session:
    """The session for another clip, where these keys, channels and frames mean nothing."""
    selection = replace(session.selection, keys={}, channels=frozenset())
    return replace(session, selection=selection, solo=frozenset(), preview_range=None)


def _valid_selection(project: Project, session: Session) -> Selection:
    selection = session.selection
    curves = clip.curves if (clip := edited_clip(project, session)) else {}
    keys = {}
    for channel, ids in selection.keys.items():
        if channel in curves:
            known = curves[channel].ids
            exists = np.ones(1, bool) if ids is known or np.array_equal(ids, known) else np.isin(ids, known)
            if exists.any():
                keys[channel] = ids if exists.all() else np.asarray(ids)[exists]
    if len(keys) != len(selection.keys) or any(keys[channel] is not selection.keys[channel] for channel in keys):
        selection = replace(selection, keys=keys)
    path = project.paths.get(project.walks[session.walk].path) if session.walk is not None else None
    count = len(path.points) if path else 0
    if any(point >= count for point in selection.path_points):
        selection = replace(selection, path_points=frozenset(p for p in selection.path_points if p < count))
    objects = frozenset((owner, name) for owner, name in selection.objects if name in project.terrains.get(owner, ()))
    if objects != selection.objects:
        selection = replace(selection, objects=objects)
    return selection
