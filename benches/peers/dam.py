"""Prints the seconds that SPlisHSPlasH's DFSPH takes for the first second of the dam in fluids.lua.

It may compress the water by 3% on average, and takes the longest steps that it deems stable.
"""

import json
import pathlib
import tempfile
import time

import pysplishsplash as sph

SPACING = 0.025


def write_scene(folder: pathlib.Path) -> str:
    corners = [f"v {x} {y} {z}" for x in (0, 2.5) for y in (0, 3) for z in (0, 0.5)]
    sides = [(1, 2, 4, 3), (5, 7, 8, 6), (1, 5, 6, 2), (3, 4, 8, 7), (1, 3, 7, 5), (2, 6, 8, 4)]
    faces = [f"f {a} {b} {c}\nf {a} {c} {d}" for a, b, c, d in sides]
    (folder / "tank.obj").write_text("\n".join(corners + faces) + "\n")
    half = SPACING / 2
    scene = {
        "Configuration": {
            "particleRadius": half,
            "simulationMethod": 4,
            "gravitation": [0, -9.8, 0],
            "cflMethod": 1,
            "cflFactor": 1,
            "cflMaxTimeStepSize": 0.005,
            "boundaryHandlingMethod": 2,
            "DFSPH": {"maxError": 3, "maxErrorV": 3},
        },
        "RigidBodies": [
            {"geometryFile": "tank.obj", "isWall": True, "mapInvert": True, "mapResolution": [30, 30, 15]}
        ],
        # It leaves a spacing free at each side of a block.
        "FluidBlocks": [{"denseMode": 0, "start": [-half] * 3, "end": [0.625 + half, 1 + half, 0.5 + half]}],
    }
    (folder / "dam.json").write_text(json.dumps(scene))
    return str(folder / "dam.json")


with tempfile.TemporaryDirectory() as scratch:
    base = sph.Exec.SimulatorBase()
    base.init(sceneFile=write_scene(pathlib.Path(scratch)), useGui=False, outputDir=scratch, initialPause=False)
    base.initSimulation()
    base.setValueFloat(base.STOP_AT, 1)
    ends: list[float] = []
    base.addTimeStepCB(lambda: ends.append(time.perf_counter()))
    base.runSimulation()
    print("steps", len(ends))
    print("seconds", ends[-1] - ends[0], flush=True)
