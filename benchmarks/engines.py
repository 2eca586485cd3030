"""One engine's way from a .zmx file to a PNG on disk, timed in a process of its own.

Usage: python engines.py ENGINE REPEATS LENS...
Prints each lens's best time, or null where the engine failed, and the process's peak memory.
"""

import contextlib
import io
import json
import os
import resource
import sys
import tempfile
import time
import warnings
from pathlib import Path


def dvr_widget(lens: str, folder: str) -> None:
    import dvr_widget as dvr

    dvr.Workspace(folder).save_candidate(lens)


def optiland(lens: str, folder: str) -> None:
    import matplotlib.pyplot as plt
    from optiland.fileio import load_zemax_file

    load_zemax_file(lens).draw()
    plt.savefig(Path(folder, "layout.png"))
    plt.close("all")


def rayoptics(lens: str, folder: str) -> None:
    import matplotlib.pyplot as plt
    from rayoptics.gui.appcmds import open_model
    from rayoptics.mpl.interactivelayout import InteractiveLayout

    plt.figure(FigureClass=InteractiveLayout, opt_model=open_model(lens)).plot()
    plt.savefig(Path(folder, "layout.png"))
    plt.close("all")


def best_time(engine: str, lens: str, repeats: int) -> float | None:
    times = []
    for _ in range(repeats):
        # A fresh folder, so that a save is never a repeat of the last.
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
            start = time.perf_counter()
            try:
                globals()[engine](lens, folder)
            except Exception:
                return None
            times.append(time.perf_counter() - start)
    return min(times)


if __name__ == "__main__":
    os.environ["MPLBACKEND"] = "Agg"
    warnings.simplefilter("ignore")
    engine, repeats, *lenses = sys.argv[1:]
    seconds = [best_time(engine, lens, int(repeats)) for lens in lenses]
    print(json.dumps({"seconds": seconds, "memory": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss}))
