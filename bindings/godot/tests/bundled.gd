# Draws bundled effects, in space and on a canvas.
extends "res://suite.gd"

## Between them they have each kind of shader.
const NAMES := ["dissolve", "explosion", "ink", "logo", "magic", "mushroom", "portal", "shield"]


func test_all_their_shaders_compile() -> void:
	var camera := add(Camera3D.new(), {"position": Vector3(0, 4, 12), "fov": 45})
	camera.look_at(Vector3(0, 2, 0))
	add(DirectionalLight3D.new(), {"rotation": Vector3(-1, 0.5, 0), "shadow_enabled": true})
	for name in NAMES:
		for node in [DpsEffect3D.new(), DpsEffect2D.new()]:
			var effect := DpsScript.new()
			effect.bundled = name
			add(node, {"effect": effect, "speed_scale": 4, "pixels_per_unit": 27})
			if node is Node2D:
				node.position = Vector2(240, 190)
			if node.get("parameters/fineness"):
				node.set("parameters/fineness", 0.35)
			RenderingServer.render_loop_enabled = false
			await frames(12)
			RenderingServer.render_loop_enabled = true
			await RenderingServer.frame_post_draw
			check(node.get_particle_count() > 0 or name == "ink", name)
			same([name, take_errors()], [name, ""])
			node.free()
