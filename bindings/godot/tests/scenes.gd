# Plays each of Godot's own particle scenes that is named after `--` for 1.6 s, and saves the
# picture.
extends SceneTree


func _initialize() -> void:
	# Only the editor imports pictures, so this one is put where the scenes look for it.
	var texture := ImageTexture.create_from_image(Image.load_from_file("res://dot.png"))
	texture.take_over_path("res://dot.png")
	RenderingServer.set_default_clear_color(Color.BLACK)
	var camera := Camera3D.new()
	camera.fov = 45
	camera.position.z = 10
	root.add_child(camera)
	for name in OS.get_cmdline_user_args():
		await process_frame
		await process_frame
		var scene: Node = load("res://%s.tscn" % name).instantiate()
		root.add_child(scene)
		for frame in 96:
			await RenderingServer.frame_post_draw
		var image := root.get_texture().get_image()
		image.convert(Image.FORMAT_RGB8)
		image.save_png("res://%s.png" % name)
		scene.free()
	quit()
