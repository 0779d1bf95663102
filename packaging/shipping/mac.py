"""What the macOS application tells the Finder about itself."""

from typing import Any

from gaitstudio import __version__
from gaitstudio.formats.table import PROJECT_SUFFIX, readable_suffixes

BUNDLE_ID = "org.gaitstudio.GaitStudio"
_PROJECT_TYPE, _PROJECT_TITLE = "org.gaitstudio.project", "Gait Studio project"


def info_plist() -> dict[str, Any]:
    """It owns projects, and offers itself under Open With for the files that it reads."""
    return {
        "CFBundleVersion": __version__,
        "LSApplicationCategoryType": "public.app-category.graphics-design",
        "LSMinimumSystemVersion": "14.0",  # that of the pinned Qt
        "NSHighResolutionCapable": True,
        "NSPrincipalClass": "NSApplication",
        "UTExportedTypeDeclarations": [
            {
                "UTTypeIdentifier": _PROJECT_TYPE,
                "UTTypeDescription": _PROJECT_TITLE,
                "UTTypeConformsTo": ["public.data", "public.content"],
                "UTTypeTagSpecification": {"public.filename-extension": [PROJECT_SUFFIX[1:]]},
            }
        ],
        "CFBundleDocumentTypes": [
            {
                "CFBundleTypeName": _PROJECT_TITLE,
                "CFBundleTypeRole": "Editor",
                "CFBundleTypeIconFile": "gaitstudio.icns",
                "LSHandlerRank": "Owner",
                "LSItemContentTypes": [_PROJECT_TYPE],
            },
            {
                "CFBundleTypeName": "Animation",
                "CFBundleTypeRole": "Viewer",
                "LSHandlerRank": "Alternate",
                "CFBundleTypeExtensions": [suffix[1:] for suffix in readable_suffixes()],
            },
        ],
    }
