# The root of a scene that is opened in the editor, and then played from an exported pack. It
# prints what it finds.
@tool
extends Node3D

const PATH := "res://effects/textured.lua"


func settle() -> void:
	await get_tree().create_timer(0.5).timeout
	for frame in 5:
		await get_tree().process_frame
	print("particles: ", $Effect.get_particle_count())


func _ready() -> void:
	await settle()
	if Engine.is_editor_hint():
		var text := FileAccess.get_file_as_string(PATH)
		for edited in ["while true do end", text.replace("count }", "2 * count }"), text]:
			FileAccess.open(PATH, FileAccess.WRITE).store_string(edited)
			await settle()
		print("type: ", EditorInterface.get_resource_filesystem().get_file_type(PATH))
		EditorInterface.save_scene()
	get_tree().quit()
