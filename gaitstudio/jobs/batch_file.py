"""The contacts of one file, in a worker process, or of the open project's clips. Nothing is written here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path

from gaitstudio.edits.items import choose_clip
from gaitstudio.engines.contacts.bake import Baked
from gaitstudio.engines.contacts.report import Statistics, contact_warnings, statistics
from gaitstudio.errors import Cancel, Cancelled, GaitError, never_cancel
from gaitstudio.formats.safe_write import safe_file_name
from gaitstudio.formats.table import format_to_write
from gaitstudio.formats.types import ReadOptions
from gaitstudio.jobs.adding_clips import open_with_clips
from gaitstudio.jobs.contact_files import events_csv, render_baked, render_with_others
from gaitstudio.model.contact_settings import ContactSettings, Extra
from gaitstudio.model.project import Project
from gaitstudio.pipeline.contacts import bake_contacts, moving_clips
from gaitstudio.pipeline.verdict import rig_findings


@dataclass(frozen=True)
class BatchOptions:
    settings: ContactSettings = field(default_factory=ContactSettings)
    suffix: str = ".csv"
    layout: str = "samples"
    all_clips: bool = True
    clip: str | None = None  # unless all are wanted; None is the first that moves
    unit: float | None = None
    up: str | None = None
    fps: Fraction | None = None
    added: tuple[Path, ...] = ()  # files whose clips each input also gets
    alone: bool = False  # an FBX or a GLB leaves out the clips that were not asked for
    units: Mapping[str, float] = field(default_factory=dict)  # of single inputs, as in `ReadOptions`
    ups: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class BatchResult:
    """A row of the table of results: a clip, or a file that could not be read."""

    file: Path
    clip: str = ""
    statistics: Statistics | None = None
    warnings: tuple[str, ...] = ()
    error: str = ""
    written: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()  # on reading and writing; unlike `warnings`, they cast no doubt on the contacts

    @property
    def rank(self) -> tuple[bool, int]:
        """Failures sort first, then the clips with the most warnings."""
        return not self.error, -len(self.warnings)


RenderedResults = list[tuple[BatchResult, dict[str, bytes]]]
"""Each outcome with its files, by the names that they would like."""


def result_of(file: Path, baked: Baked) -> BatchResult:
    analysis = baked.analysis
    doubts = [warning.text for warning in contact_warnings(analysis)]
    doubts += [finding.text for finding in rig_findings(analysis.sampling.rig)]
    doubts += [f"{curve} was there already, and was left alone." for curve in baked.kept]
    return BatchResult(file, baked.clip.name, statistics(analysis), tuple(doubts))


def chosen_clips(project: Project, all_clips: bool, clip: str | None) -> list[str]:
    return (moving_clips(project) if all_clips else []) or [choose_clip(project, clip).name]


def with_file_name(path: Path, problem: object) -> str:
    return str(problem) if path.name in str(problem) else f"{path.name}: {problem}"


def make_contacts(path: Path, options: BatchOptions, cancel: Cancel = never_cancel) -> RenderedResults:
    """Render one file's contacts. It never raises for the file's sake: whatever goes wrong is an outcome."""
    try:
        return _make(path, options, cancel)
    except Cancelled:
        raise
    except GaitError as error:
        problem = str(error)
    except Exception as error:  # one file's fault, even ours, must not cost the rest of a library
        problem = f"it could not be processed ({type(error).__name__}: {error}). Try it alone, and report this."
    return [(BatchResult(path, error=with_file_name(path, problem)), {})]


def _make(path: Path, options: BatchOptions, cancel: Cancel) -> RenderedResults:
    reading = ReadOptions(options.unit, options.up, options.fps, textures=options.suffix == ".fbx", cancel=cancel)
    opened = open_with_clips(path, options.added, replace(reading, units=options.units, ups=options.ups))
    wanted = options.clip
    if wanted is None and not options.all_clips and opened.project.walks:
        from gaitstudio.jobs.saved_work import with_shown_clip  # late: only a project needs the engines

        opened, wanted = with_shown_clip(opened, cancel)
    project = opened.project
    names, stem = chosen_clips(project, options.all_clips, wanted), safe_file_name(path.stem)
    one_each = format_to_write(Path(stem + options.suffix)).file_per != "export"
    made: RenderedResults = []
    baked: dict[str, Baked] = {}
    for name in names:
        own, files = stem if len(names) == 1 else f"{stem}_{safe_file_name(name)}", {}
        try:
            baked[name] = result = bake_contacts(project.rig, project.clips[name], options.settings, cancel)
            if one_each:
                files = render_baked(project, [result], Path(own + options.suffix), options.layout, cancel)
            if Extra.EVENTS in options.settings.extras:
                files[Path(f"{own}_events.csv")] = events_csv(result.analysis)
            outcome = result_of(path, result)
        except GaitError as error:
            outcome = BatchResult(path, name, error=with_file_name(path, error))
        outcome = replace(outcome, notes=() if made else opened.warnings)
        made.append((outcome, {file.name: content for file, content in files.items()}))
    if baked and not one_each:
        clips = [baked[name].clip if name in baked else project.clips[name] for name in names]
        whole = render_with_others(project, clips, Path(stem + options.suffix), options.layout, options.alone, cancel)
        next(files for outcome, files in made if not outcome.error).update({f.name: b for f, b in whole.items()})
    return made


def bake_clips(
    project: Project, names: Sequence[str], cancel: Cancel, progress: Callable[[float, str], object]
) -> tuple[Project, list[BatchResult]]:
    """Bake contacts with the project's settings. A clip that is refused does not stop the others."""
    file, results = Path(project.source.file_name if project.source else ""), []
    for done, name in enumerate(names):
        progress(done / len(names), name)
        try:
            baked = bake_contacts(project.rig, project.clip(name), project.contact_settings, cancel)
            results.append(result_of(file, baked))
            project = project.with_clip(baked.clip) if baked.written else project
        except GaitError as error:
            results.append(BatchResult(file, name, error=str(error)))
    return project, results
