# The processor's time for a frame of 500 one-shots with 200 particles each, beside CPUParticles3D.
# All is simulated and uploaded. The camera sees none of it, so that a software rasteriser is not
# timed.
extends SceneTree

const SHOTS := 500
const FRAMES := 120


func ours(blend: String) -> Node3D:
	var node := DpsEffect3D.new()
	node.effect = load("res://shot.lua")
	node.set("parameters/blend", blend)
	return node


func theirs(mesh: Mesh, fading: Gradient) -> Node3D:
	var node := CPUParticles3D.new()
	node.amount = 200
	node.explosiveness = 1
	node.spread = 180
	node.initial_velocity_min = 2
	node.initial_velocity_max = 4
	node.color_ramp = fading
	node.mesh = mesh
	return node


## Each shot starts again when it has ended, and they take turns.
func milliseconds(make: Callable, count: int) -> float:
	var nodes := []
	for index in count:
		var node: Node3D = make.call()
		node.one_shot = true
		node.position = Vector3(index % 25, 0, -index / 25.0)
		root.add_child(node)
		nodes.append(node)
	var times := []
	for frame in 60 + FRAMES:
		var start := Time.get_ticks_usec()
		for index in range(frame % 60, count, 60):
			nodes[index].restart()
		await process_frame
		times.append((Time.get_ticks_usec() - start) / 1000.0)
	for node in nodes:
		node.free()
	times = times.slice(60)
	times.sort()
	return times[FRAMES / 2]


func _initialize() -> void:
	await process_frame
	root.size = Vector2i(64, 64)
	DisplayServer.window_set_vsync_mode(DisplayServer.VSYNC_DISABLED)
	var camera := Camera3D.new()
	camera.position = Vector3(12, 10, 30)
	root.add_child(camera)
	var mesh := QuadMesh.new()
	var fading := Gradient.new()
	var makers := {
		"CPUParticles3D": theirs.bind(mesh, fading),
		"dps, additive": ours.bind("ADDITIVE"),
		"dps, sorted": ours.bind("ALPHA"),
	}
	camera.cull_mask = 0
	var best := {}
	for turn in 3:
		var empty := await milliseconds(Node3D.new, 0)
		for name in makers:
			best[name] = minf(best.get(name, INF), await milliseconds(makers[name], SHOTS) - empty)
	for name in best:
		print("%-16s %6.2f ms %5.1fx" % [name, best[name], best["CPUParticles3D"] / best[name]])
	quit()
