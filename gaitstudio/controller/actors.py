"""The commands on the actors of a scene."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from gaitstudio.controller import items
from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller, Edit
from gaitstudio.controller.shot import add_layer
from gaitstudio.edits.actors import set_actor, set_leader
from gaitstudio.edits.crowds import look_at_actor
from gaitstudio.model.project import Project
from gaitstudio.model.references import Kind
from gaitstudio.model.walk import Formation, Leader

MENU = "Scene"


def has_company(controller: Controller) -> bool:
    """Whether there are several actors. Until then the window says nothing of actors."""
    return len(controller.project.actors) > 1


def other_actors(controller: Controller) -> list[str]:
    return [name for name in controller.project.actors if name != controller.project.active]


def look_at(controller: Controller, other: str) -> None:
    """Look at another actor for the whole walk. The layer's lane then sets when."""
    add_layer(controller, f"Look at {other}", lambda project, walk: look_at_actor(project, walk, other))


def led_by(controller: Controller, leader: Leader | None) -> Edit:
    return lambda project: set_leader(project, controller.session.walk or "", leader)


def follow(controller: Controller, other: str) -> None:
    controller.edit(f"Follow {other}", led_by(controller, Leader(other, Formation.BEHIND)))


def walk_beside(controller: Controller, other: str) -> None:
    """Walk beside another actor: on his right, unless somebody is there already."""
    walks = (controller.project.actors[name].walk for name in other_actors(controller))
    taken = any(
        walk.leader == replace(walk.leader, actor=other, place=Formation.RIGHT)
        for walk in walks
        if walk and walk.leader
    )
    place = Formation.LEFT if taken else Formation.RIGHT
    controller.edit(f"Walk Beside {other}", led_by(controller, Leader(other, place)))


def toggle_hidden(controller: Controller, name: str) -> None:
    hidden = not controller.project.actors[name].hidden
    controller.edit(f"{'Hide' if hidden else 'Show'} {name}", lambda project: set_actor(project, name, hidden=hidden))


def _all_shown(project: Project) -> Project:
    for name in project.actors:
        project = set_actor(project, name, hidden=False)
    return project


def actor_actions(controller: Controller, pick_other: Callable[[str], str | None]) -> list[Action]:
    """The actions on actors. `pick_other` asks the user for one of the others."""

    def has_walk() -> bool:
        return has_company(controller) and controller.walk is not None

    def has_path() -> bool:
        return has_walk() and bool(controller.walk and controller.walk.path)

    def with_other(title: str, run: Callable[[Controller, str], None]) -> None:
        others = other_actors(controller)
        if other := others[0] if len(others) == 1 else pick_other(title):
            run(controller, other)

    def step(by: int) -> None:
        names = list(controller.project.actors)
        controller.activate(names[(names.index(controller.project.active) + by) % len(names)])

    def toggle_avoiding() -> None:
        name, avoids = controller.project.active, not controller.project.actor.avoids
        controller.edit("Set Avoidance", lambda project: set_actor(project, name, avoids=avoids))

    among_others = partial(Action, menu=MENU, enabled=partial(has_company, controller))
    directing = partial(Action, menu=MENU, section="directing", enabled=has_path)
    return [
        Action(
            "actor.duplicate",
            "Duplicate Actor",
            lambda: items.duplicate(controller, Kind.ACTOR, controller.project.active),
            MENU,
            "new",
            tip="Another actor of the same character, on a copy of the path.",
            icon="duplicate",
            enabled=lambda: len(controller.project.rig.skeleton) > 0,
        ),
        among_others(
            "actor.hide",
            "Hide Actor",
            lambda: toggle_hidden(controller, controller.project.active),
            section="actor",
            tip="In the viewport only. The others still avoid him, and he is exported.",
            icon="mute",
            enabled=lambda: has_company(controller) or controller.project.actor.hidden,
            checked=lambda: controller.project.actor.hidden,
        ),
        Action(
            "actor.show_all",
            "Show All Actors",
            partial(controller.edit, "Show All Actors", _all_shown),
            MENU,
            "actor",
            enabled=lambda: any(actor.hidden for actor in controller.project.actors.values()),
        ),
        among_others("actor.next", "Next Actor", partial(step, 1), section="active", keys=("Ctrl+Down",)),
        among_others("actor.previous", "Previous Actor", partial(step, -1), section="active", keys=("Ctrl+Up",)),
        directing(
            "actor.look_at",
            "Look at Actor…",
            partial(with_other, "Look at", look_at),
            tip="A layer that turns head and chest to another actor, wherever he goes.",
            icon="eye",
            enabled=has_walk,
        ),
        directing(
            "actor.follow",
            "Follow Actor…",
            partial(with_other, "Follow", follow),
            tip="Take another actor's route, a little behind him.",
        ),
        directing(
            "actor.walk_beside",
            "Walk Beside Actor…",
            partial(with_other, "Walk Beside", walk_beside),
            tip="Keep at another actor's side.",
        ),
        directing(
            "actor.own_path",
            "Back to His Own Path",
            lambda: controller.edit("Back to His Own Path", led_by(controller, None)),
            enabled=lambda: bool(controller.walk and controller.walk.leader),
        ),
        directing(
            "actor.avoid",
            "Avoid the Others",
            toggle_avoiding,
            tip="Step out of their way, and still reach every mark on time. Off, he keeps to his path.",
            enabled=partial(has_company, controller),
            checked=lambda: controller.project.actor.avoids,
        ),
    ]
