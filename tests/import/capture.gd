# Plays three.tscn in Godot 3 for 1.6 s, and saves the picture.
extends SceneTree

var frames = 0
var texture = ImageTexture.new()

func _initialize():
	# Only the editor imports pictures, so this one is put where the scene looks for it.
	var picture = Image.new()
	picture.load("res://dot.png")
	texture.create_from_image(picture, Texture.FLAG_FILTER)
	texture.take_over_path("res://dot.png")
	VisualServer.set_default_clear_color(Color(0, 0, 0))

func _idle(_delta):
	frames += 1
	# Before the first frame, Godot would start CPU particles with a step of a whole second.
	if frames == 2:
		root.add_child(load("res://three.tscn").instance())
	if frames == 98:
		var image = root.get_texture().get_data()
		image.flip_y()
		image.save_png("res://godot.png")
		quit()
