# Saves a picture of each effect that is named after `--`, as it is after a second, on the stage
# of tests/engines/stage.lua.
extends SceneTree


func _initialize() -> void:
	var camera := Camera3D.new()
	camera.fov = 45
	camera.look_at_from_position(Vector3(0, 2, 10), Vector3.ZERO)
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color("#1a2633")
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.3, 0.3, 0.3)
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	root.add_child(camera)
	var sun := DirectionalLight3D.new()
	sun.light_color = Color(0.8, 0.8, 0.8)
	sun.look_at_from_position(Vector3.ZERO, Vector3(-0.5, -1, -0.7))
	root.add_child(sun)

	for name in OS.get_cmdline_user_args():
		await process_frame
		var node := DpsEffect3D.new()
		node.effect = load("res://%s.lua" % name)
		node.use_fixed_seed = true
		root.add_child(node)
		RenderingServer.render_loop_enabled = false
		for frame in 60:
			await process_frame
		node.speed_scale = 0
		RenderingServer.render_loop_enabled = true
		await RenderingServer.frame_post_draw
		var image := root.get_texture().get_image()
		image.convert(Image.FORMAT_RGB8)
		image.save_png("res://%s.png" % name)
		node.free()
	quit()
