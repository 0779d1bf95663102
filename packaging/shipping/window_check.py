"""Films a scene, and opens the real window. On Linux it has a screen of its own, and is worked by keyboard."""

import subprocess
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PIL import Image, ImageGrab

from shipping.system import expect
from shipping.trial import PATIENCE, Trial

WATCHED_SECONDS = 20  # where the window cannot be asked whether it is up
PANELS = ("Step", "Contacts", "Key", "Path", "Terrain", "Rig", "History", "Unpack")
SAMPLES = ("Hexapod", "Biped")


def check_window(trial: Trial, screenshot: Path) -> None:
    display = trial.system.display
    if display:  # elsewhere there may be no OpenGL
        _check_playblast(trial)
    with trial.bare_system.start(*trial.window_program, "walk.gait", cwd=trial.folder) as window:
        try:
            if display:
                _work(_Keyboard(display, window), trial, screenshot)
            else:
                time.sleep(WATCHED_SECONDS)
                expect(window.poll() is None, f"the window ended by itself, with {window.returncode}")
                ImageGrab.grab().save(screenshot)
        finally:
            window.kill()
            with suppress(subprocess.TimeoutExpired):  # a launcher's child may still hold the pipes
                print(*window.communicate(timeout=5), sep="", end="")
    log = trial.folder / "home" / "gaitstudio.log"
    expect(not log.exists(), f"the window logged an error:\n{log.exists() and log.read_text('utf-8')}")


def _check_playblast(trial: Trial) -> None:
    trial.call("playblast", "scene.gait", "--width", "480", "--frames", "20:21", "-o", "場面.webp")
    with Image.open(trial.folder / "場面.webp") as film:
        expect(getattr(film, "n_frames", 1) == 2 and _shows_character(film), "the playblast does not show the scene")


def _shows_character(picture: Image.Image) -> bool:
    """The floor and the sky are dark, and the biped is light."""
    width, height = picture.size
    middle = picture.crop((width // 4, height // 8, width * 3 // 4, height * 5 // 8)).convert("L")
    return 0.005 < sum(middle.histogram()[150:]) / (middle.width * middle.height) < 0.5


def _shows_curves(window: Image.Image) -> bool:
    """Without them the editor at the bottom is grey."""
    bottom = window.crop((0, window.height * 3 // 4, window.width, window.height)).convert("HSV").getchannel("S")
    return sum(bottom.histogram()[100:]) > 0.03 * bottom.width * bottom.height


class _Keyboard:
    def __init__(self, display: str, window: subprocess.Popen[str]) -> None:
        self.display, self.window = display, window

    def send(self, *words: str) -> str:
        command = ["env", f"DISPLAY={self.display}", "xdotool", *words]
        return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False).stdout

    def wait(self, holds: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + PATIENCE
        while not holds():
            expect(self.window.poll() is None, f"the window ended with {self.window.returncode}, before {what}")
            expect(time.monotonic() < deadline, f"waited in vain for {what}")
            time.sleep(0.2)

    def windows(self) -> set[str]:
        """The program's own, which may be a child of the process that was started."""
        process = self.send("search", "--onlyvisible", "--name", " Gait Studio$", "getwindowpid").strip()
        return set(self.send("search", "--onlyvisible", "--pid", process).split())

    def focus(self, title: str) -> None:
        search = ("search", "--onlyvisible", "--name", title)
        self.wait(lambda: self.send(*search), f"a window named {title}")
        self.send(*search, "windowfocus", "--sync")
        time.sleep(0.5)

    def enter(self, text: str) -> None:
        self.send("type", text)
        self.send("key", "Return")

    def command(self, name: str) -> None:
        """Through the palette. A letter that is typed before it is up would be a shortcut."""
        self.wait(lambda: len(self.windows()) == 1, "the last dialog to close")
        self.focus(" Gait Studio$")
        main = self.windows()

        def opens() -> bool:
            if self.windows() == main:  # a key that comes while a task is ending is dropped
                self.send("key", "F3", "sleep", "0.5")
            return self.windows() != main

        self.wait(opens, "the palette")
        palette = self.windows() - main
        self.enter(name)
        self.wait(lambda: not palette & self.windows(), f"the command {name}")

    def save(self, dialog: str, file: Path) -> None:
        self.focus(dialog)
        self.send("key", "End", "shift+Home")
        self.enter(file.name)
        self.wait(file.exists, file.name)

    def picture(self) -> Image.Image:
        return ImageGrab.grab(xdisplay=self.display)


def _work(keys: _Keyboard, trial: Trial, screenshot: Path) -> None:
    try:
        keys.focus("^walk .* Gait Studio$")
        # The playhead and the strips are flat colours, so only a lit, walking character changes this many shades.
        first = keys.picture()
        keys.wait(lambda: _new_colours(first, keys.picture()) > 200, "the character to walk")
        keys.command("Playback Play")
        for panel in PANELS:
            keys.command(f"{panel} Panel")
        _save_tools(keys, trial.folder / "addon.zip", trial.folder / "unreal.py")
        _export_film(keys, trial.folder / "film.webp")
        for sample in SAMPLES:
            keys.command(f"Samples {sample}")
            keys.focus(f"^{sample} .* Gait Studio$")
        keys.wait(lambda: _shows_character(seen := keys.picture()) and _shows_curves(seen), "the biped and his curves")
    finally:
        keys.picture().save(screenshot)
    keys.send("key", "ctrl+q")
    expect(keys.window.wait(PATIENCE) == 0, f"quitting ended with {keys.window.returncode}")


def _save_tools(keys: _Keyboard, addon: Path, script: Path) -> None:
    keys.command("Save the Blender Add-on")
    keys.save("Blender Add-on", addon)
    with zipfile.ZipFile(addon) as archive:
        expect({"__init__.py", "blender_manifest.toml"} < set(archive.namelist()), "the add-on is incomplete")
    keys.command("Save the Unreal Script")
    keys.save("Unreal Script", script)
    expect(b"import unreal" in script.read_bytes(), "the Unreal script is not the one that ships")


def _export_film(keys: _Keyboard, film: Path) -> None:
    """It needs Pillow, of which a frozen build leaves much out."""
    keys.command("Playblast")
    keys.focus("^Playblast")
    keys.enter("\tWebP\t200\t0\t2")  # after the view: the format, the width, and the first and last frames
    time.sleep(1)  # the next dialog has the same name
    keys.save("^Playblast", film)
    with Image.open(film) as made:
        expect((made.width, getattr(made, "n_frames", 1)) == (200, 3), "the film is not the one that was asked for")


def _new_colours(before: Image.Image, after: Image.Image) -> int:
    old, new = ({colour for _, colour in each.getcolors(each.width * each.height) or ()} for each in (before, after))
    return len(new - old)
