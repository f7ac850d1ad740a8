# What the nodes do, with no picture.
extends "res://suite.gd"


func ask(node: Node, given: Variant = 0) -> Array:
	node.send("test:ask", [given])
	var answer: Array = await node.emitted
	await process_frame
	return answer[1]


func place_of(node: Node) -> Vector3:
	var place: Array = (await ask(node))[2]
	return Vector3(place[0], place[1], place[2])


func test_a_one_shot_finishes_once_and_starts_again() -> void:
	var node := probe({"one_shot": true})
	var ends := []
	node.finished.connect(func(): ends.append(node.emitting))
	await frames(55)
	same([node.get_particle_count(), ends], [10, []])
	await frames(70)
	same([node.get_particle_count(), ends], [0, [false]])
	node.restart()
	await frames(5)
	same([node.get_particle_count(), node.emitting], [10, true])


func test_any_other_starts_again_until_it_stops_emitting() -> void:
	var node := probe()
	await frames(90)
	same(node.get_particle_count(), 10)
	node.emitting = false
	await frames(5)
	same(node.get_particle_count(), 10)
	await frames(60)
	same(node.get_particle_count(), 0)


func test_it_follows_pause_and_both_speeds() -> void:
	var plain := probe({"one_shot": true})
	var always := probe({"one_shot": true, "process_mode": Node.PROCESS_MODE_ALWAYS})
	var slow := probe({"one_shot": true, "speed_scale": 0.25})
	await frames(5)
	paused = true
	await frames(90)
	same([plain.emitting, always.emitting], [true, false])
	paused = false
	Engine.time_scale = 4
	await frames(20)
	same([plain.emitting, slow.emitting], [false, true])
	await frames(50)
	same(slow.emitting, false)
	Engine.time_scale = 1


func test_parameters_are_properties_that_are_stored_and_keyed() -> void:
	var node := probe({"parameters/count": 3, "name": "Probe"})
	var found := node.get_property_list().filter(func(own): return own.name == "parameters/count")
	same([found[0].hint, found[0].hint_string.left(7)], [PROPERTY_HINT_RANGE, "0,1000,"])
	same([node.get("parameters/size"), node.property_get_revert("parameters/count")], [1.0, 10.0])
	var scene := PackedScene.new()
	scene.pack(node)
	ResourceSaver.save(scene, "res://stored.tscn")
	var text := FileAccess.get_file_as_string("res://stored.tscn")
	check("parameters/count = 3" in text and not "parameters/size" in text, text)
	var copy := add(load("res://stored.tscn").instantiate())

	var animation := Animation.new()
	animation.track_set_path(animation.add_track(Animation.TYPE_VALUE), "Probe:parameters/rate")
	animation.track_insert_key(0, 0, 0.0)
	animation.track_insert_key(0, 1, 60.0)
	var player: AnimationPlayer = add(AnimationPlayer.new())
	player.add_animation_library("", AnimationLibrary.new())
	player.get_animation_library("").add_animation("rise", animation)
	player.play("rise")
	await frames(30)
	var rate: float = (await ask(node))[1]
	check(absf(rate - 30) < 2, rate)
	same([node.get_particle_count(), copy.get_particle_count()], [3, 3])


func test_plain_data_goes_there_and_back() -> void:
	var given := {"list": [1.0, "two", true], "é": {"deep": 0.5}}
	same((await ask(probe(), given))[0], given)
	var endless := []
	endless.append(endless)
	var node := probe()
	node.send("test:other", [endless])
	await frames(2)
	endless.clear()
	take_errors()
	same(node.get_particle_count(), 10)


func test_a_world_is_one_scene_and_a_shot_needs_no_node() -> void:
	var node := probe({"emitting": false, "parameters/count": 7})
	var apart := probe({}, DpsEffect3D.new(), add(SubViewport.new(), {"own_world_3d": true}))
	DpsEffect3D.play_once("res://probe.lua", Vector3.UP)
	DpsEffect3D.play_once(load("res://probe.lua"), Vector3.UP)
	node.fire(Transform3D.IDENTITY)
	await frames(5)
	same([node.get_world_particle_count(), apart.get_world_particle_count()], [27, 10])
	await frames(65)
	same(node.get_world_particle_count(), 0)


func test_particles_bounce_on_bodies_in_their_mask() -> void:
	var ground := add(StaticBody3D.new(), {"position": Vector3.DOWN, "collision_layer": 2})
	add(CollisionShape3D.new(), {"shape": WorldBoundaryShape3D.new()}, ground)
	var flat_ground := add(StaticBody2D.new(), {"position": Vector2(0, 64)})
	add(CollisionShape2D.new(), {"shape": WorldBoundaryShape2D.new()}, flat_ground)
	var meets := probe({"parameters/gravity": 8.0, "collision_mask": 2})
	var misses := probe({"parameters/gravity": 8.0, "collision_mask": 1})
	var dies := probe(
		{"parameters/gravity": 8.0, "collision_mask": 1, "collision_mode": 1, "one_shot": true},
		DpsEffect2D.new()
	)
	var hits := []
	for node in [meets, misses, dies]:
		node.hit.connect(func(body, at, normal, speed): hits.append([body, at, normal, speed]))
	await frames(45)
	same([hits.size(), meets.get_particle_count(), dies.get_particle_count()], [20, 10, 0])
	var first: Array = hits.filter(func(own): return own[0] == ground)[0]
	# After a fall of 1, the speed is the root of twice the gravity.
	check(
		absf(first[1].y + 1) < 0.01 and first[2] == Vector3.UP and absf(first[3] - 4) < 0.2, first
	)
	first = hits.filter(func(own): return own[0] == flat_ground)[0]
	check(absf(first[1].y - 64) < 0.5 and first[2] == Vector2.UP, first)
	check((await place_of(meets)).y > -1 and (await place_of(misses)).y < -2)


func test_a_mesh_gives_birth_where_its_skeleton_has_put_it() -> void:
	var skeleton: Skeleton3D = add(Skeleton3D.new())
	skeleton.add_bone("only")
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	for corner in [Vector3.ZERO, Vector3(0.01, 0, 0), Vector3(0, 0.01, 0)]:
		surface.set_bones([0, 0, 0, 0])
		surface.set_weights([1, 0, 0, 0])
		surface.add_vertex(corner)
	var skin := Skin.new()
	skin.add_named_bind("only", Transform3D.IDENTITY)
	var mesh := add(
		MeshInstance3D.new(), {"mesh": surface.commit(), "skin": skin, "skeleton": ^".."}, skeleton
	)
	var node := add(DpsEffect3D.new(), {"effect": load("res://shedding.lua"), "source_mesh": mesh})
	for place in [Vector3(3, 0, 0), Vector3(0, -2, 1)]:
		skeleton.set_bone_pose_position(0, place)
		await frames(20)
		var got := await place_of(node)
		check(got.distance_to(place) < 0.02, got)
	mesh.free()
	await frames(3)
	check(node.get_particle_count() > 0)


func test_an_error_has_its_line_and_takes_out_one_effect() -> void:
	var sound := probe()
	var failing := probe()
	save("res://broken.lua", "\nlocal = 1")
	add(DpsEffect3D.new(), {"effect": load("res://broken.lua")})
	await frames(3)
	var errors := take_errors()
	check(errors.count("res://broken.lua:2:") == 1, errors)
	failing.send("test:fail", [])
	await frames(5)
	errors = take_errors()
	check(errors.count("res://probe.lua:31: as asked") == 1, errors)
	same([sound.get_particle_count(), failing.get_particle_count()], [10, 0])
	DpsEffect3D.play_once("res://none.lua", Vector3.ZERO)
	DpsEffect3D.play_once(7, Vector3.ZERO)
	errors = take_errors()
	check("none.lua" in errors and "play_once takes" in errors, errors)


func test_a_save_is_taken_up_and_a_bad_one_changes_nothing() -> void:
	var text := FileAccess.get_file_as_string("res://probe.lua")
	save("res://saved.lua", text)
	var node := add(DpsEffect3D.new(), {"effect": load("res://saved.lua")})
	for step in [["", 10], ['"count", 4', 4], ["((", 4], ['"count", 123', 123]]:
		if step[0]:
			save("res://saved.lua", text.replace('"count", 10', step[0]))
		OS.delay_msec(400)
		await frames(5)
		same(node.get_particle_count(), step[1])
		same("res://saved.lua:3:" in take_errors(), step[0] == "((")


func test_a_pack_another_tools_file_and_a_bundled_effect_play() -> void:
	var bundled := DpsScript.new()
	bundled.bundled = "fire"
	ResourceLoader.load_threaded_request("res://probe.zip")
	var pack := ResourceLoader.load_threaded_get("res://probe.zip")
	for effect in [pack, load("res://jet.pex"), load("res://quarks.json"), bundled]:
		var node := add(DpsEffect3D.new(), {"effect": effect})
		await frames(20)
		check(node.get_particle_count() > 0, effect)
	take_errors()


func test_freeing_in_any_order_leaves_nothing() -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var witness := probe({"emitting": false})
	var counts := []
	for turn in 10:
		var nodes: Array[Variant] = [
			add(Node3D.new()), add(SubViewport.new(), {"own_world_3d": true})
		]
		for index in 12:
			var node: Node = DpsEffect2D.new() if index % 3 == 0 else DpsEffect3D.new()
			nodes.append(probe({"keep": true}, node, nodes[random.randi() % nodes.size()]))
			node.emitted.connect(func(_event, _values): node.queue_free())
		await frames(2)
		while nodes:
			var node: Variant = nodes.pop_at(random.randi() % nodes.size())
			if is_instance_valid(node) and node.has_method("send") and random.randi() % 2:
				node.reparent(stage)
				node.send("test:ask", [0])
			elif is_instance_valid(node):
				node.free()
			await frames(random.randi() % 2)
		await frames(3)
		same(witness.get_world_particle_count(), 0)
		counts.append(Performance.get_monitor(Performance.OBJECT_COUNT))
	check(counts.min() == counts.max(), counts)
