extends Node3D

var hits := 0


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.pressed:
		var camera: Camera3D = $Camera
		var from := camera.project_ray_origin(event.position)
		var way := camera.project_ray_normal(event.position)
		var place: Variant = Plane(Vector3.UP).intersects_ray(from, way)
		if place != null:
			$Explosion.fire(Transform3D(Basis.from_scale(Vector3.ONE * 0.4), place))
	elif event.is_action_pressed("ui_accept"):
		get_tree().paused = not get_tree().paused


func _process(_delta: float) -> void:
	var particles: int = $Sparks.get_world_particle_count()
	$Label.text = "Click for an explosion. Space pauses.\n"
	$Label.text += "%d particles, %d hits on the crate" % [particles, hits]
	$Pointer.position = get_viewport().get_mouse_position()


func _on_sparks_hit(body: Object, _position: Vector3, _normal: Vector3, _speed: float) -> void:
	hits += int(body == $Crate)
