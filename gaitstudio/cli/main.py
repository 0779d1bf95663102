"""The command line. Each command is a module with `configure` and `run`, imported only when it is called."""

import argparse
import sys
from collections.abc import Sequence
from glob import glob
from importlib import import_module
from pathlib import Path

from gaitstudio import __version__
from gaitstudio.cli.streams import prepare_streams
from gaitstudio.errors import Cancelled, GaitError, WrongCall

COMMANDS = {
    "info": "list a file's joints, clips and legs",
    "export": "convert a clip",
    "contacts": "bake foot contact curves",
    "clean": "take the foot slide out of a clip",
    "unpack": "walk a cycle along a path",
    "step": "step a rig's legs along a path",
    "scene": "solve several actors on one clock",
    "playblast": "film a project as a video or pictures",
    "path": "write a path as a CSV",
    "retarget": "put a clip on another character",
    "locomotion": "make a set of clips ready for a game engine",
}
INPUT_PROBLEM, WRONG_CALL, INTERRUPTED = 1, 2, 130
_SHELL_LEAVES_WILDCARDS = sys.platform == "win32"
_LISTS_OF_FILES = {"files", "sources"}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    prepare_streams()
    try:
        arguments = _parser(words[0] if words else None).parse_args(words)
        for name in _LISTS_OF_FILES & vars(arguments).keys() if _SHELL_LEAVES_WILDCARDS else ():
            setattr(arguments, name, [match for pattern in getattr(arguments, name) for match in _matches(pattern)])
        options = import_module("gaitstudio.cli.options")  # late, so that --help needs no numpy
        options.check_inputs(arguments)
        options.check_outputs(arguments)
        code: int = arguments.run(arguments)
        sys.stdout.flush()
        return code
    except SystemExit as stop:  # argparse has printed the help, or what is wrong with the call
        return stop.code if isinstance(stop.code, int) else WRONG_CALL
    except WrongCall as error:
        print(f"gaitstudio {words[0]}: error: {error}", file=sys.stderr)
        return WRONG_CALL
    except GaitError as error:
        print(f"gaitstudio: {error}", file=sys.stderr)
    except MemoryError:
        print("gaitstudio: out of memory. Use a shorter clip or path, or a lower frame rate.", file=sys.stderr)
    except (KeyboardInterrupt, Cancelled):
        print("gaitstudio: stopped.", file=sys.stderr)
        return INTERRUPTED
    except OSError as error:  # such as a name that is too long even to be looked for
        if error.filename is None:
            raise
        print(f"gaitstudio: {error.filename}: {error.strerror}. Choose another name or place.", file=sys.stderr)
    return INPUT_PROBLEM


def _matches(pattern: Path) -> list[Path]:
    """Expand * and ?, which no Windows name holds. Without a match it stays, so that it is reported as missing."""
    return sorted(map(Path, glob(str(pattern).replace("[", "[[]")))) or [pattern]


def _parser(called: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gaitstudio",
        usage="gaitstudio [FILE]\n       gaitstudio COMMAND FILE [options]",
        description="Without a command, opens the window. `gaitstudio COMMAND --help` lists a command's options.",
    )
    parser.add_argument("--version", action="version", version=f"Gait Studio {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True, prog="gaitstudio")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.", allow_abbrev=False)
        if name == called:
            module = import_module(f"gaitstudio.cli.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser
