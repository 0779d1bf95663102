"""A retargeting map as a list: each chain, with its joints on both skeletons."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from gaitstudio.engines.retarget.chains import chain_title
from gaitstudio.model.retarget_map import RetargetMap
from gaitstudio.ui import theme
from gaitstudio.ui.widgets.dialogs import plain_tip


class MapTable(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Map")
        self.setHeaderLabels(["Chain", "Source", "Character"])
        self.setRootIsDecorated(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.rows: dict[str, QTreeWidgetItem] = {}

    @property
    def chosen(self) -> str | None:
        return next((chain for chain, row in self.rows.items() if row.isSelected()), None)

    def show_map(self, chains: RetargetMap) -> None:
        """Legs come first, as nothing works without them. A chain that only one side has is yellow."""
        for chain in sorted(chains.target, key=lambda chain: not chain.startswith(("pelvis", "leg"))):
            if chain not in self.rows:
                self.rows[chain] = QTreeWidgetItem(self, [chain_title(chain).capitalize()])
            row, sides = self.rows[chain], (chains.source[chain], chains.target[chain])
            colour = theme.TEXT if all(sides) else theme.WARNING if any(sides) else theme.TEXT_DIM
            row.setData(0, Qt.ItemDataRole.ForegroundRole, theme.colour(colour))
            for column, names in enumerate(sides, 1):
                row.setText(column, ", ".join(name.rpartition(":")[2] for name in names) or "\N{EM DASH}")
                row.setToolTip(column, plain_tip("\n".join(names)))
