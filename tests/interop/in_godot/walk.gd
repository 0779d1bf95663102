# Moves hero.glb by its root motion, and prints where some bones are on each frame.
extends SceneTree


func _initialize() -> void:
	var request: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://request.json"))
	var hero: Node3D = load("res://hero.glb").instantiate()
	root.add_child(hero)
	await process_frame
	var player: AnimationPlayer = hero.find_child("AnimationPlayer")
	var skeleton: Skeleton3D = hero.find_children("*", "Skeleton3D")[0]
	var clip := player.get_animation(request.clip)
	var tracks := []
	for track in clip.get_track_count():
		tracks.append(str(clip.track_get_path(track)))
	player.root_motion_track = NodePath("%s:%s" % [hero.get_path_to(skeleton), request.root])
	player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	player.play(request.clip)
	player.advance(0)
	var places := []
	for frame in int(request.frames):
		var row := []
		for bone in request.bones:
			var place := skeleton.global_transform * skeleton.get_bone_global_pose(skeleton.find_bone(bone)).origin
			row.append([place.x, -place.z, place.y])
		places.append(row)
		player.advance(1.0 / request.fps)
		hero.quaternion *= player.get_root_motion_rotation()
		hero.position += (hero.quaternion * player.get_root_motion_rotation_accumulator().inverse()) * player.get_root_motion_position()
	var loops := Array(player.get_animation_list()).filter(func(each): return player.get_animation(each).loop_mode)
	print("ANSWER ", JSON.stringify({"places": places, "tracks": tracks, "loops": loops}))
	quit()
