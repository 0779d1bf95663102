import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QInputDialog

from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import CycleMode, KeyType, dense_curve
from gaitstudio.model.clip import Clip, Marker
from gaitstudio.ui import theme
from gaitstudio.ui.timeline.dope_sheet import HELD, ORPHAN_OFFSET, PARTLY_HELD
from gaitstudio.ui.timeline.glyphs import KEY_COLOURS
from tests.support import real_input
from tests.support.editor_hands import ALT, CTRL, LEFT, LEFT_ROW, MIDDLE, RIGHT, RIGHT_ROW, SHIFT, Hands


def on_ruler(hands, frame, y=6):
    return QPointF(hands.editors.axis.x(frame), y)


def test_scrubbing_stops_on_whole_frames_unless_shift_is_held(hands):
    ruler = hands.editors.ruler
    hands.drag(on_ruler(hands, 2), on_ruler(hands, 9.3), widget=ruler)
    assert hands.controller.frame == 9
    assert hands.pixel(hands.cell(RIGHT_ROW, 9)) == theme.PLAYHEAD
    hands.click(on_ruler(hands, 4.5), SHIFT, widget=ruler)
    assert hands.controller.frame == pytest.approx(4.5, abs=0.05)
    hands.click(hands.cell(RIGHT_ROW, 14), SHIFT, RIGHT)
    hands.wheel(hands.cell(RIGHT_ROW, 3), -1, ALT)
    assert hands.controller.frame == 15


def test_the_ruler_counts_frames_or_seconds(hands):
    assert hands.editors.ruler.time_text(15) == "15"
    hands.press("Ctrl+T")
    assert hands.editors.ruler.time_text(15) == "0.5 s"
    assert 15 in hands.editors.ruler.ticks().round(6)


def test_a_marker_is_added_moved_named_and_deleted(hands):
    ruler = hands.editors.ruler
    hands.scrub(5)
    hands.press("M")
    hands.drag(on_ruler(hands, 5, 20), on_ruler(hands, 9, 20), widget=ruler)
    hands.double_click(on_ruler(hands, 9, 20), ruler)
    dialog = ruler.findChild(QInputDialog)
    real_input.type_text(dialog, "<b>heel")
    real_input.press(dialog, "Return")
    assert hands.controller.clip.markers == (Marker(9, "<b>heel"),)
    hands.click(on_ruler(hands, 9, 20), button=RIGHT, widget=ruler)
    hands.choose("Delete Marker")
    assert hands.controller.clip.markers == ()
    assert hands.steps() == ["Add Marker", "Move Marker", "Rename Marker", "Delete Marker"]


def test_the_preview_range_is_drawn_adjusted_fitted_and_cleared(hands):
    ruler, controller = hands.editors.ruler, hands.controller
    hands.press("P")
    hands.drag(hands.cell(LEFT_ROW, 12), hands.cell(LEFT_ROW, 4))
    assert controller.play_range == (4, 12)
    hands.drag(on_ruler(hands, 12, 20), on_ruler(hands, 15, 20), widget=ruler)
    assert controller.play_range == (4, 15)
    hands.drag(on_ruler(hands, 1), on_ruler(hands, 7), CTRL, widget=ruler)
    assert controller.play_range == (1, 7)
    hands.drag(hands.cell(LEFT_ROW, 3), hands.cell(LEFT_ROW, 20))
    hands.press("Ctrl+Alt+P")
    assert controller.play_range == (6, 18)
    hands.press("Alt+P")
    assert controller.play_range == (0, 24)


def test_the_clips_range_is_set_at_the_playhead_and_shaded_outside(hands):
    hands.scrub(20)
    hands.press("Ctrl+End")
    assert (hands.controller.clip.start, hands.controller.clip.end) == (0, 20)
    assert hands.pixel(hands.cell(RIGHT_ROW, 19.5)) == theme.BASE
    assert hands.pixel(hands.cell(RIGHT_ROW, 20.5)) < theme.BASE


def test_the_wheel_zooms_about_the_pointer_and_pans_with_ctrl(hands):
    axis, place = hands.editors.axis, hands.cell(LEFT_ROW, 18)
    before = axis.pixels_per_frame
    hands.wheel(place, 2)
    assert axis.pixels_per_frame == pytest.approx(before * 1.44)
    assert axis.frame(place.x()) == pytest.approx(18)
    hands.wheel(place, 1, CTRL)
    assert axis.x(18) == pytest.approx(place.x() + 60)


@pytest.mark.parametrize(("button", "modifiers"), [(MIDDLE, SHIFT), (LEFT, ALT), (MIDDLE, ALT)])
def test_panning_keeps_the_frame_under_the_pointer(hands, button, modifiers):
    place = hands.cell(LEFT_ROW, 6)
    hands.drag(place, place + QPointF(100, 0), modifiers, button)
    assert hands.editors.axis.x(6) == pytest.approx(place.x() + 100)
    assert hands.untouched()


@pytest.mark.parametrize(("button", "modifiers"), [(MIDDLE, CTRL), (LEFT, CTRL | ALT), (RIGHT, ALT)])
def test_zooming_by_a_drag(hands, button, modifiers):
    place, before = hands.cell(LEFT_ROW, 6), hands.editors.axis.pixels_per_frame
    hands.drag(place, place + QPointF(100, 0), modifiers, button)
    assert hands.editors.axis.pixels_per_frame > 1.5 * before
    assert hands.editors.axis.x(6) == pytest.approx(place.x(), abs=1)


def test_frame_selected_and_frame_all(hands):
    axis = hands.editors.axis
    hands.drag(hands.cell(LEFT_ROW, 3), hands.cell(LEFT_ROW, 14))
    hands.press("F")
    assert 5 < axis.start < 6 < 12 < axis.end < 13
    hands.press("Home")
    assert -2 < axis.start < 0 < 24 < axis.end < 26


def test_the_axis_knows_where_the_keys_begin(hands):
    editors = hands.editors
    assert editors.canvas.mapTo(editors, QPointF()).x() == editors.axis.gutter
    assert editors.axis.gutter + editors.axis.width == editors.width()


def test_a_hold_is_a_bar_from_the_extreme_to_its_last_jitter(hands):
    def bar_at(frame):
        return hands.pixel(hands.cell(LEFT_ROW, frame))

    assert [bar_at(frame) == HELD.name() for frame in (3, 9, 15, 21)] == [True, True, False, False]
    hands.wheel(hands.cell(LEFT_ROW, 9), 12)  # no key is left in view
    assert bar_at(9) == HELD.name()
    hands.press("Home")
    hands.click_row(LEFT_ROW, x=8)
    hands.click(hands.cell("Z location", 12))
    hands.press("1")
    assert [bar_at(3), bar_at(9)] == [HELD.name(), PARTLY_HELD.name()]


def test_a_jitter_without_an_extreme_is_marked_unless_the_hold_crosses_the_seam(show):
    frames, types = [0, 6, 12, 18, 24], [3, 0, 3, 1, 3]
    curves = {
        "looped": make_curve(frames, 0, types=types, cycle=CycleMode.REPEAT),
        "open": make_curve(frames, frames, types=types),
    }
    hands = Hands.on(show, Clip("Clip", curves, 0, 24))
    hands.scrub(3)

    def marked(row):
        beside = QPointF(ORPHAN_OFFSET[0] + 3, ORPHAN_OFFSET[1])
        return [frame for frame in frames if hands.pixel(hands.cell(row, frame) + beside) == theme.WARNING]

    assert (marked("looped"), marked("open")) == ([12], [0, 12])
    assert "no Extreme before it" in hands.editors.dope_sheet.tip_at(hands.cell("open", 12))


def test_extreme_and_jitter_differ_in_shape_as_well_as_colour(show):
    hands = Hands.on(show, Clip("Clip", {"a": make_curve([4, 8, 12], 0, types=[1, 3, 0])}, 0, 24))
    image = hands.editors.dope_sheet.grab().toImage()

    def shape(frame, kind):
        x, y = (int(each) for each in hands.cell("Summary", frame).toTuple())
        around = [(i, j) for i in range(-7, 8) for j in range(-7, 8)]
        return {(i, j) for i, j in around if image.pixelColor(x + i, y + j).name() == KEY_COLOURS[kind][0]}

    extreme, jitter = shape(4, KeyType.EXTREME), shape(8, KeyType.JITTER)
    assert min(len(extreme), len(jitter)) > 20
    assert len(extreme ^ jitter) > len(jitter) / 2


def test_one_typed_key_among_thousands_still_shows(show):
    curve = dense_curve(np.arange(20_000.0), np.zeros(20_000))
    hands = Hands.on(show, Clip("Capture", {"a": curve, "b": curve}, 0, 20_000))
    hands.controller.select(keys={"b": np.array([12_345])})
    hands.press("2", "Alt+A")
    extreme = KEY_COLOURS[KeyType.EXTREME][0]
    shows = [hands.pixel(hands.cell(row, 12_345) - QPointF(1, 2)) == extreme for row in ("Summary", "a", "b")]
    assert shows == [True, False, True]


def test_the_summary_shows_the_type_of_the_selected_key(show):
    curves = {"plant": make_curve([8], 0, types=KeyType.EXTREME), "hold": make_curve([8], 0, types=KeyType.BREAKDOWN)}
    hands = Hands.on(show, Clip("Clip", curves, 0, 24))
    assert hands.pixel(hands.cell("Summary", 8)) == KEY_COLOURS[KeyType.EXTREME][0]
    hands.click(hands.cell("hold", 8))
    assert hands.pixel(hands.cell("Summary", 8)) == KEY_COLOURS[KeyType.BREAKDOWN][1]


def test_home_frames_the_keys_that_are_listed(show):
    curves = {"near.location.x": make_curve([40, 60], [0, 1]), "far.location.x": make_curve([0, 900], [0, 1])}
    hands = Hands.on(show, Clip("Long", curves, 0, 900))
    hands.editors.search.setText("near")
    hands.press("Home")
    axis = hands.editors.axis
    assert 0 < axis.x(40.0) < 0.1 * axis.width and 0.9 * axis.width < axis.x(60.0) < axis.width
