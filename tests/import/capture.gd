# Plays three.tscn in Godot 3 for 1.6 s, and saves the picture.
extends SceneTree

var frames = 0

func _initialize():
	VisualServer.set_default_clear_color(Color(0, 0, 0))
	root.add_child(load("res://three.tscn").instance())

func _idle(_delta):
	frames += 1
	if frames == 97:
		var image = root.get_texture().get_data()
		image.flip_y()
		image.save_png("res://godot.png")
		quit()
