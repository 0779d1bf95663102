"""The process in which ufbx runs. Its arguments are `SOURCE RECORDS FPS CLIP`, and it writes a stream of plain records.

It frees nothing and ends without clean-up (see `wrappers`). It does not import numpy, so that it starts at once.
"""

import gc
import marshal
import os
from typing import NoReturn

from gaitstudio.formats.fbx.child.wrappers import keep


def main(arguments: list[str]) -> NoReturn:
    gc.disable()
    source, target, fps, clip = arguments
    with open(target, "wb") as out, open(source, "rb") as file:
        try:
            from gaitstudio.formats.fbx.child.scene import records  # late: the parent must never load ufbx

            for record in records(file.read(), float(fps), clip):
                marshal.dump(record, out)
                out.flush()  # the parent takes growth as a sign of life
            marshal.dump(("end", {}), out)
        except Exception as error:
            marshal.dump(("error", {"text": str(keep(error))}), out)
            out.flush()
            os._exit(0)
    os._exit(0)
