# What Godot's own cameras, lights and fog do to an effect.
extends "res://suite.gd"

const MIDDLE := Vector2i(240, 135)


func look() -> Camera3D:
	var environment := Environment.new()
	environment.background_mode = Environment.BG_COLOR
	environment.ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED
	environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	return add(Camera3D.new(), {"position": Vector3(0, 0, 5), "environment": environment})


func wall(depth: float) -> MeshInstance3D:
	var mesh := QuadMesh.new()
	mesh.size = Vector2(20, 20)
	return add(MeshInstance3D.new(), {"mesh": mesh, "position": Vector3(0, 0, depth)})


func color_at(pixel := MIDDLE) -> Color:
	await frames(3)
	await RenderingServer.frame_post_draw
	return root.get_texture().get_image().get_pixelv(pixel)


func shows(wanted: Color, pixel := MIDDLE) -> void:
	var got := await color_at(pixel)
	var gap := got - wanted
	check(Vector3(gap.r, gap.g, gap.b).length() < 0.06, "got %s, wanted %s" % [got, wanted])


func test_visibility_layers_tint_and_depth() -> void:
	var camera := look()
	var node := probe({"tint": Color.GREEN})
	await shows(Color.GREEN)
	node.hide()
	await shows(Color.BLACK)
	node.show()
	node.layers = 4
	camera.cull_mask = 3
	await shows(Color.BLACK)
	camera.cull_mask = 5
	await shows(Color.GREEN)
	wall(1)
	await shows(Color.BLACK)


func test_particles_stay_behind_unless_they_are_local() -> void:
	look()
	var left := probe({"tint": Color.RED})
	var taken := probe({"tint": Color.BLUE, "local_coords": true, "position": Vector3.BACK})
	await shows(Color.BLUE)
	left.position.x = 3
	taken.position.x = 3
	await shows(Color.RED)


func test_it_takes_fog_and_glow() -> void:
	var environment := look().environment
	var node := probe({"tint": Color(9, 9, 9)})
	var beside := MIDDLE + Vector2i(22, 0)
	await shows(Color.BLACK, beside)
	environment.glow_enabled = true
	environment.glow_intensity = 2
	check((await color_at(beside)).r > 0.1)
	environment.glow_enabled = false
	node.tint = Color.WHITE
	environment.fog_enabled = true
	environment.fog_light_color = Color.RED
	environment.fog_density = 10
	environment.fog_sky_affect = 0
	await shows(Color.RED)


func test_what_is_lit_takes_light_and_shadow() -> void:
	look()
	probe({"parameters/lit": 1.0})
	await shows(Color.BLACK)
	add(DirectionalLight3D.new(), {"light_color": Color.BLUE, "shadow_enabled": true})
	await shows(Color.BLUE)
	wall(6).cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_DOUBLE_SIDED
	await shows(Color.BLACK)


func test_it_casts_a_shadow() -> void:
	look()
	wall(-1)
	var sun := add(DirectionalLight3D.new(), {"shadow_enabled": true})
	sun.look_at(Vector3(1, 0, -1))
	var node := probe({"position": Vector3(-1, 0, 0)})
	check((await color_at()).r > 0.4)
	node.set("parameters/shadow", 1.0)
	await shows(Color.BLACK)


func test_its_lights_shine_on_godots_things() -> void:
	look()
	wall(-1)
	var node := probe({"parameters/size": 0.0, "parameters/light": 1.0, "tint": Color.RED})
	var color := await color_at()
	check(color.r > 0.5 and color.g < 0.05, color)
	node.free()
	await shows(Color.BLACK)


func test_on_a_canvas_it_has_its_place_among_its_siblings() -> void:
	add(ColorRect.new(), {"color": Color.RED, "size": Vector2(480, 270)})
	var node := probe({"position": Vector2(100, 60), "modulate": Color.GREEN}, DpsEffect2D.new())
	add(ColorRect.new(), {"color": Color.BLUE, "size": Vector2(100, 270)})
	await shows(Color.GREEN, Vector2i(128, 88))
	await shows(Color.RED, Vector2i(136, 88))
	await shows(Color.BLUE, Vector2i(90, 60))
	node.set("parameters/count", 1)
	node.modulate = Color(0, 0.5, 0, 0.5)
	await shows(Color(0.5, 0.25, 0), Vector2i(128, 88))
	node.hide()
	await shows(Color.RED, Vector2i(128, 88))
	DpsEffect2D.play_once("res://probe.lua", Vector2(50, 200))
	await shows(Color.WHITE, Vector2i(50, 200))
	await frames(60)


func test_it_is_drawn_where_physics_interpolation_puts_its_node() -> void:
	look()
	physics_interpolation = true
	Engine.physics_ticks_per_second = 2
	var node := probe({"local_coords": true, "speed_scale": 0.2, "position": Vector3(-2, 0, 0)})
	await physics_frame
	await physics_frame
	node.position = Vector3(2, 0, 0)
	await frames(12)
	await shows(Color.WHITE)
	Engine.physics_ticks_per_second = 60
	physics_interpolation = false


func test_a_shader_that_godot_refuses_is_named_and_left_out() -> void:
	look()
	save("res://bad.frag", "vec4 shade(Sprite sprite) { return nothing; }")
	var text := FileAccess.get_file_as_string("res://probe.lua")
	save(
		"res://bad.lua",
		text.replace("dps.Lifetimef", 'dps.Shader(dps.LoadShader("bad.frag")) dps.Lifetimef')
	)
	add(DpsEffect3D.new(), {"effect": load("res://bad.lua")})
	await shows(Color.WHITE)
	check("bad.frag" in take_errors())
