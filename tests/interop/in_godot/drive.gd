# Drives hero.tscn each way by its own script and tree, and prints the world transforms of some bones on each frame.
extends SceneTree


func _initialize() -> void:
	var request: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://request.json"))
	var hero: Node3D = load("res://characters/hero.tscn").instantiate()
	root.add_child(hero)
	await process_frame
	hero.set_process(false)
	var skeleton: Skeleton3D = hero.find_children("*", "Skeleton3D", true, false)[0]
	var passed := []
	hero.marker_passed.connect(func(marker): passed.append(marker))
	var drives := []
	for way in request.ways:
		# As a stick gives it: any way, and not only those of the loops.
		var direction := Vector2(way[0], way[1])
		hero.move = direction * hero.velocity_for(direction, way[2]).length()
		for frame in int(3 * request.fps):
			hero.advance(1.0 / request.fps)
		passed.clear()
		var rows := []
		for frame in int(way[3] * request.fps) + 1:
			var row := {"root": _listed(hero.position), "bones": [], "contacts": []}
			for bone in request.bones:
				var placed := skeleton.global_transform * skeleton.get_bone_global_pose(skeleton.find_bone(bone))
				row.bones.append([placed.basis.x, placed.basis.y, placed.basis.z, placed.origin].map(_listed))
			for curve in request.contacts:
				row.contacts.append(hero.find_child(curve, true, false).position.x)
			rows.append(row)
			hero.advance(1.0 / request.fps)
		drives.append({"rows": rows, "markers": passed.duplicate()})
	var markers := Array(hero.tree.get_animation(request.marked).get_marker_names())
	print("ANSWER ", JSON.stringify({"drives": drives, "markers": markers}))
	quit()


func _listed(vector: Vector3) -> Array:
	return [vector.x, -vector.z, vector.y]
