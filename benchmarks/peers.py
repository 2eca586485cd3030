"""From lens file to picture: dvr-widget beside Optiland and ray-optics, in one run on the same lenses.

Usage, on Linux or macOS: python benchmarks/peers.py FOLDER_OF_LENSES
Install the peers with: pip install ".[benchmark]"

We save a whole candidate: the audit, every panel, the files and the record. Each peer loads the
file, draws its default layout and saves one PNG. A lens counts only where both sides get through.
"""

import argparse
import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import dvr_widget as dvr

ENGINES = Path(__file__).with_name("engines.py")
PEERS = ("optiland", "rayoptics")
TARGETS = {"warm": 0.6, "cold": 0.4, "memory": 0.5, "growth": 12}


def run(python: str, engine: str, repeats: int, lenses: list[Path]) -> dict:
    start = time.perf_counter()
    command = [python, ENGINES, engine, str(repeats), *lenses]
    done = subprocess.run(command, cwd=lenses[0].parent, capture_output=True, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1]) | {"wall": time.perf_counter() - start}


def relay(path: Path, elements: int) -> Path:
    """Write a train of weak singlets, which passes light at any length."""
    faces = [("0.002", 4, "GLAS N-BK7"), ("-0.002", 3, "")] * elements
    lines = ["MODE SEQ", "ENPD 10", "RAIM 0 2", "FTYP 0 0 3 1", "YFLN 0 1 2", "SURF 0", "DISZ INFINITY"]
    for number, (curvature, thickness, glass) in enumerate([*faces, ("0", 0, "")], 1):
        lines += [f"SURF {number}", f"CURV {curvature}", f"DISZ {thickness}", glass, "DIAM 15 1"]
        lines += ["STOP"] if number == elements else []
    path.write_text("\n".join(lines) + "\n")
    return path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lenses", type=int, default=30, help="how many to draw at random")
    parser.add_argument("--peer-python", default=sys.executable, help="the Python that has the peers")
    options = parser.parse_args()
    pythons = {"dvr_widget": sys.executable} | dict.fromkeys(PEERS, options.peer_python)
    found = sorted(path for path in options.folder.rglob("*") if path.suffix.lower() == ".zmx")
    chosen = random.Random(1).sample(found, min(options.lenses, len(found)))

    with tempfile.TemporaryDirectory() as scratch:
        # ray-optics writes beside the lens that it reads.
        lenses = [Path(shutil.copy(path, Path(scratch, f"{n}.zmx"))) for n, path in enumerate(chosen)]
        first = [Path(shutil.copy(dvr.sample("double-gauss"), scratch))]
        warm = {engine: run(python, engine, 2, lenses) for engine, python in pythons.items()}
        cold = {
            e: min((run(p, e, 1, first) for _ in range(3)), key=lambda r: r["wall"])
            for e, p in pythons.items()
        }
        sizes = [relay(Path(scratch, f"relay{n}.zmx"), n) for n in (3, 30, 10, 100)]
        seconds = run(sys.executable, "dvr_widget", 5, sizes)["seconds"]

    ratios = {}
    for peer in PEERS:
        pairs = [
            pair
            for pair in zip(warm["dvr_widget"]["seconds"], warm[peer]["seconds"], strict=True)
            if all(pair)
        ]
        ours, theirs = map(sum, zip(*pairs, strict=True))
        ratios[peer] = {
            "warm": ours / theirs,
            "warm, median lens": statistics.median(a / b for a, b in pairs),
            "cold": cold["dvr_widget"]["wall"] / cold[peer]["wall"]
            if all(cold[peer]["seconds"])
            else float("nan"),
            "memory": warm["dvr_widget"]["memory"] / warm[peer]["memory"],
        }
        print(f"Ours over {peer}, on {len(pairs)} of {len(lenses)} lenses ({ours:.1f} s and {theirs:.1f} s):")
        print(*(f"  {name}: {ratio:.2f}" for name, ratio in ratios[peer].items()), sep="\n")
    growth = seconds[1] / seconds[0], seconds[3] / seconds[2]
    print(f"Time for ten times the surfaces: {growth[0]:.1f} from 6 to 60, {growth[1]:.1f} from 20 to 200")
    reached = ratios["optiland"] | {"growth": max(growth)}
    missed = [name for name, target in TARGETS.items() if not reached[name] <= target]
    print(f"Missed: {', '.join(missed)}" if missed else "Every target is met.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
