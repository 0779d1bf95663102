#!/bin/sh
# Puts Gait Studio in this user's application menu, and makes it open .gait files.
#   install.sh [PROGRAM]    PROGRAM is by default the frozen folder's, or else the gaitstudio on PATH
#   install.sh --remove
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/gaitstudio.desktop
type=$data/mime/packages/gaitstudio.xml
icon=$data/icons/hicolor/scalable/apps/gaitstudio.svg

if [ "${1:-}" = --remove ]; then
    rm -f "$entry" "$type" "$icon"
    echo "Gait Studio is no longer in the application menu."
else
    program=${1:-$here/../gaitstudio}
    [ $# -gt 0 ] || [ -f "$program" ] || program=$(command -v gaitstudio || true)
    if [ ! -f "$program" ] || [ ! -x "$program" ]; then
        echo "The gaitstudio program was not found. Give its path: $0 PROGRAM" >&2
        exit 1
    fi
    picture=$here/gaitstudio.svg
    [ -f "$picture" ] || picture=$here/../../resources/icons/gaitstudio.svg
    mkdir -p "${entry%/*}" "${type%/*}" "${icon%/*}"
    cp "$picture" "$icon"
    cp "$here/gaitstudio.xml" "$type"
    # A desktop entry's command is unescaped twice: as a string, and then as a quoted argument.
    quoted=$(realpath -s "$program" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    { grep -v '^Exec=' "$here/gaitstudio.desktop"; printf 'Exec="%s" %%f\n' "$quoted"; } >"$entry"
    echo "Gait Studio is in the application menu, and opens .gait files."
fi
if command -v update-mime-database >/dev/null && [ -d "$data/mime" ]; then update-mime-database "$data/mime"; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database -q "$data/applications" || true; fi
