"""The Rig panel's rows for hiding meshes and locating textures."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from gaitstudio.formats.images import IMAGE_SUFFIXES, image_file_name
from gaitstudio.jobs.textures import locate_textures, missing_textures
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.widgets.form import SettingsForm

LIST_HEIGHT = 110


def add_mesh_rows(form: SettingsForm) -> None:
    controller, meshes = form.controller, QListWidget()

    def names() -> list[str]:
        skin = controller.project.rig.skin
        return list(dict.fromkeys(part.mesh for part, _ in skin.part_ranges())) if skin else []

    def show() -> None:
        meshes.blockSignals(True)
        if [meshes.item(row).text() for row in range(meshes.count())] != names():
            meshes.clear()
            meshes.addItems(names())
        for row, name in enumerate(names()):
            hidden = name in controller.project.hidden_meshes
            meshes.item(row).setCheckState(Qt.CheckState.Unchecked if hidden else Qt.CheckState.Checked)
        meshes.blockSignals(False)

    def toggle(item: QListWidgetItem) -> None:
        hidden = controller.project.hidden_meshes ^ {item.text()}
        label = "Hide Mesh" if item.text() in hidden else "Show Mesh"
        controller.edit(label, lambda project: project.with_character(hidden_meshes=hidden))

    def missing() -> list[str]:
        return [image_file_name(name) for name in missing_textures(controller.project)]

    def locate() -> None:
        kinds = " ".join(f"*{suffix}" for suffix in IMAGE_SUFFIXES)
        if path := dialogs.ask_open_path(form, f"Locate {missing()[0]}", f"Images ({kinds})"):
            controller.edit("Locate Textures", lambda project: locate_textures(project, path))

    meshes.setObjectName("Meshes")
    meshes.setAccessibleName("Meshes")
    meshes.setFixedHeight(LIST_HEIGHT)
    meshes.itemChanged.connect(toggle)
    form.section("Meshes", visible=names)
    form.add(meshes, show_value=show, tip="Untick a mesh to hide it in the viewport. An export has them all.")
    form.note(lambda: f"Not found: {', '.join(missing())}.", visible=missing)
    form.add(
        form.push_button("Locate Textures…", locate, "Pick one. The others are sought beside it."), visible=missing
    )
