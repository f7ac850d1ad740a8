# A cone on two bones that sways. In a game this would be a character from a glTF file.
extends MeshInstance3D

const HEIGHT := 2.4

var seconds := 0.0

@onready var bones: Skeleton3D = get_parent()


func _ready() -> void:
	var arrays := mesh.surface_get_arrays(0)
	var indexes := PackedInt32Array()
	var weights := PackedFloat32Array()
	for vertex: Vector3 in arrays[Mesh.ARRAY_VERTEX]:
		var share := smoothstep(-0.5 * HEIGHT, 0.5 * HEIGHT, vertex.y)
		indexes.append_array([0, 1, 0, 0])
		weights.append_array([1 - share, share, 0, 0])
	arrays[Mesh.ARRAY_BONES] = indexes
	arrays[Mesh.ARRAY_WEIGHTS] = weights
	var weighted := ArrayMesh.new()
	weighted.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	mesh = weighted
	bones.add_bone("base")
	bones.add_bone("tip")
	skin = bones.create_skin_from_rest_transforms()


func _process(delta: float) -> void:
	seconds += delta
	bones.set_bone_pose_rotation(1, Quaternion(Vector3.BACK, 0.8 * sin(2 * seconds)))
