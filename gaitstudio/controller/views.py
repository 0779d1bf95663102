"""Taking up a project where it was left."""

from gaitstudio.controller.controller import Controller
from gaitstudio.limits import MAX_FRAMES
from gaitstudio.model.view import View


def view_of(controller: Controller) -> View:
    session = controller.session
    return View(
        session.walk,
        session.clip,
        controller.timebase.snapped(controller.frame),
        session.preview_range,
        session.solo,
        controller.viewing(),
    )


def return_to(controller: Controller, view: View) -> None:
    """The view comes from a file, so whatever does not fit the project is left out."""
    controller.set_session(walk=view.walk, clip=view.clip)
    if view.viewing is not None:
        controller.returned.emit(view.viewing)
    clip = controller.clip
    if (controller.session.walk, controller.session.clip) != (view.walk, view.clip) or not (clip or view.walk):
        return
    span = view.preview_range
    usable = span is not None and -MAX_FRAMES <= span[0] < span[1] <= MAX_FRAMES
    controller.set_session(
        preview_range=span if usable else None, solo=view.solo.intersection(clip.curves if clip else ())
    )
    if abs(view.frame) <= MAX_FRAMES:
        controller.set_frame(view.frame)
