"""Questions and messages. Their text may hold names from files, so it is never taken for markup."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLabel, QListWidget, QMessageBox, QWidget

from gaitstudio.ui.settings import settings

_LAST_FOLDER = "files/last_folder"


def list_of(names: Sequence[str]) -> QListWidget:
    """A list of which several can be selected."""
    listed = QListWidget()
    listed.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
    listed.ensurePolished()  # selecting lays the rows out, and they must have the theme's height by then
    listed.addItems(names)
    return listed


def plain_label(text: str = "", dim: bool = False, wrap: bool = False) -> QLabel:
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setProperty("dim", dim)
    label.setWordWrap(wrap)
    return label


def plain_tip(text: str) -> str:
    """A tooltip that shows the text as it is, and wraps."""
    return f'<p style="white-space: pre-wrap">{escape(text)}</p>' if text else ""


def message_box(parent: QWidget | None, title: str, text: str, kind: QMessageBox.Icon) -> QMessageBox:
    box = QMessageBox(kind, title, "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box


def show_error(parent: QWidget | None, text: str, title: str = "Gait Studio") -> None:
    """Returns at once, so that it is safe in the middle of an event."""
    box = message_box(parent, title, text, QMessageBox.Icon.Warning)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def choose(parent: QWidget | None, title: str, text: str, answers: Sequence[str], cancel: str = "Cancel") -> str | None:
    """The answer that was pressed, or None. The first is the default."""
    box = message_box(parent, title, text, QMessageBox.Icon.Question)
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    box.setEscapeButton(box.addButton(cancel, QMessageBox.ButtonRole.RejectRole))
    box.setDefaultButton(buttons[0])
    box.exec()
    pressed = box.clickedButton()
    box.deleteLater()
    return next((answer for answer, button in zip(answers, buttons, strict=True) if button is pressed), None)


def confirm(parent: QWidget | None, title: str, text: str, yes: str = "OK") -> bool:
    return choose(parent, title, text, [yes]) is not None


def may_replace(parent: QWidget, paths: Sequence[Path]) -> bool:
    """For files that no save dialog has asked about."""
    names = ", ".join(path.name for path in paths[:6]) + (", ..." if len(paths) > 6 else "")
    return confirm(parent, "Export", f"Replace {names}?", "Replace")


def ask_open_path(parent: QWidget | None, title: str, filters: str | Sequence[str]) -> Path | None:
    """Each filter reads like `Paths (*.csv)`."""
    dialog = _file_dialog(parent, title, filters)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _chosen_path(dialog)


def ask_open_paths(parent: QWidget | None, title: str, filters: str | Sequence[str]) -> list[Path]:
    dialog = _file_dialog(parent, title, filters)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    return [Path(file) for file in dialog.selectedFiles()] if _chosen_path(dialog) else []


def ask_folder(parent: QWidget | None, title: str) -> Path | None:
    dialog = _file_dialog(parent, title, "")
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return _chosen_path(dialog)


def ask_save_path(
    parent: QWidget | None, title: str, filters: str | Sequence[str], suggestion: str | Path = ""
) -> Path | None:
    """A name typed without a suffix takes the suggestion's."""
    dialog = _file_dialog(parent, title, filters)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(suggestion).suffix.lstrip("."))
    dialog.selectFile(str(suggestion))
    return _chosen_path(dialog)


def _file_dialog(parent: QWidget | None, title: str, filters: str | Sequence[str]) -> QFileDialog:
    folder = str(settings().value(_LAST_FOLDER, ""))
    return QFileDialog(parent, title, folder, filters if isinstance(filters, str) else ";;".join(filters))


def _chosen_path(dialog: QFileDialog) -> Path | None:
    files = dialog.selectedFiles() if dialog.exec() else []
    dialog.deleteLater()
    if not files:
        return None
    start_beside(path := Path(files[0]))
    return path


def start_beside(path: Path) -> None:
    """The next file dialog opens in that file's folder."""
    settings().setValue(_LAST_FOLDER, str(path.absolute().parent))
