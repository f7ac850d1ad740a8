"""Prints the seconds that Mantaflow takes for a step of a fire in 64x64x128 cells.

Run it as `blender --background --threads 2 --python fire.py`. Only the solver's own step is timed,
without the shadow grid and the files that Blender adds to it.
"""

import sys
import tempfile
import time
import types

import bpy

WARM, TIMED = 10, 10


def add_fluid(kind: str) -> bpy.types.FluidModifier:
    modifier = bpy.context.object.modifiers.new("Fluid", "FLUID")
    modifier.fluid_type = kind
    return modifier


def main(folder: str) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = 60
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.5, location=(0, 0, 0.6))
    add_fluid("FLOW")
    bpy.context.view_layer.update()
    flow = bpy.context.object.modifiers["Fluid"].flow_settings
    flow.flow_type, flow.flow_behavior = "FIRE", "INFLOW"
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0, 0, 4), scale=(4, 4, 8))
    add_fluid("DOMAIN")
    bpy.context.view_layer.update()
    domain = bpy.context.object.modifiers["Fluid"].domain_settings
    domain.resolution_max, domain.cache_directory, domain.cache_type = 128, folder, "REPLAY"
    for frame in range(1, WARM):
        scene.frame_set(frame)

    marks: list[float] = []

    def watch(frame: types.FrameType, event: str, _: object) -> None:
        # Blender drives the solver from Python functions of its own.
        if event in ("call", "return") and frame.f_code.co_name.startswith("smoke_step_"):
            marks.append(time.perf_counter())

    sys.setprofile(watch)
    for frame in range(WARM, WARM + TIMED):
        scene.frame_set(frame)
    sys.setprofile(None)
    print("seconds", (sum(marks[1::2]) - sum(marks[::2])) / len(marks[::2]))


with tempfile.TemporaryDirectory() as cache:
    main(cache)
