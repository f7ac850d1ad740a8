# Runs each method whose name starts with `test_`, or those that are named after `--`.
extends SceneTree


class Listener:
	extends Logger
	var errors: PackedStringArray

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		reason: String,
		_notifies: bool,
		_type: int,
		_traces: Array[ScriptBacktrace]
	) -> void:
		if not "V-Sync" in code:
			errors.append(code + reason)


## All that a test has added. It is freed after that.
var stage: Node
var listener := Listener.new()
var failures := 0


func _initialize() -> void:
	OS.add_logger(listener)
	var wanted := OS.get_cmdline_user_args()
	for method in get_script().get_script_method_list():
		if method.name.begins_with("test_") and (wanted.is_empty() or method.name in wanted):
			print(method.name)
			await process_frame
			stage = Node.new()
			root.add_child(stage)
			await call(method.name)
			stage.free()
			await frames(2)
			same(take_errors(), "")
	OS.remove_logger(listener)
	print("%d checks failed" % failures)
	quit(mini(failures, 1))


func check(holds: bool, what: Variant = "") -> void:
	if not holds:
		failures += 1
		var callers := get_stack().filter(func(own): return own.source != "res://suite.gd")
		print("FAILED at %s: %s" % [callers.slice(0, 1), what])


func same(got: Variant, wanted: Variant) -> void:
	check(got == wanted, "got %s, wanted %s" % [got, wanted])


func take_errors() -> String:
	var errors := "\n".join(listener.errors)
	listener.errors.clear()
	return errors


func frames(count: int) -> void:
	for frame in count:
		await process_frame


func add(node: Node, properties := {}, parent := stage) -> Node:
	for key in properties:
		node.set(key, properties[key])
	parent.add_child(node)
	return node


func probe(properties := {}, node: Node = DpsEffect3D.new(), parent := stage) -> Node:
	node.effect = load("res://probe.lua")
	return add(node, properties, parent)


func save(path: String, text: String) -> void:
	FileAccess.open(path, FileAccess.WRITE).store_string(text)
