## Drives a locomotion set from Gait Studio. Exporting again leaves this script and its scene alone.
extends Node3D

## A marker of the loop that weighs most has passed, such as step_l.
signal marker_passed(marker: StringName)

## Metres a second, to the character's right and ahead of it.
@export var move := Vector2.ZERO
## Sets `move` from the arrow keys. Shift takes the next faster gait.
@export var read_keys := true
## Seconds for half of a change of `move`.
@export var half_life := 0.1

var _velocity := Vector2.ZERO
var _phase := 0.0
var _swing := 0.0

@onready var tree: AnimationTree = $AnimationTree
@onready var _set_of: Dictionary = tree.tree_root.get_meta("gait_studio")


func _ready() -> void:
	var skeleton: Skeleton3D = $Model.find_children("*", "Skeleton3D")[0]
	tree.root_motion_track = NodePath("%s:%s" % [$Model.get_path_to(skeleton), _set_of.root_bone])
	tree.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	for clip: String in _set_of.markers:
		var animation := tree.get_animation(clip)
		for marker: Array in _set_of.markers[clip]:
			# A clip's markers need names of their own: step_l, step_l_2...
			var title: String = marker[0]
			var count := 1
			while animation.has_marker(title) and not is_equal_approx(animation.get_marker_time(title), marker[1]):
				count += 1
				title = "%s_%d" % [marker[0], count]
			animation.add_marker(title, marker[1])
	tree.advance(0)


func _process(delta: float) -> void:
	if read_keys:
		var keys := Input.get_vector("ui_left", "ui_right", "ui_down", "ui_up")
		move = velocity_for(keys, int(Input.is_key_pressed(KEY_SHIFT)))
	advance(delta)


## The velocity of the loop that goes most nearly that way. Gaits count from 0, the slowest.
func velocity_for(direction: Vector2, gait := 0) -> Vector2:
	var best := Vector2.ZERO
	var alike := 0.5
	for spoke: Array in _set_of.spokes:
		var place := _place(spoke[mini(gait, spoke.size() - 1)])
		if place.normalized().dot(direction.normalized()) > alike:
			alike = place.normalized().dot(direction.normalized())
			best = place
	return best


func advance(delta: float) -> void:
	var kept := pow(0.5, delta / half_life) if half_life > 0 else 0.0
	var swing := _swing_for(move)
	_velocity = move.rotated(-swing).lerp(_velocity, kept)
	$Model.rotate_y((swing - _swing) * (1 - kept))
	_swing = lerpf(swing, _swing, kept)
	var flat := tree.tree_root is AnimationNodeBlendSpace2D
	tree.set("parameters/blend_position", _velocity if flat else _velocity[_set_of.axis])

	# All gaits play at one cadence, that of the nearest, so that they stay in phase.
	var cadence := 0.0
	var total := 0.0
	var nearest := 0
	for index in range(1, _set_of.loops.size()):
		var nearness := 1.0 / (pow(_place(index).distance_to(_velocity), 4) + 1e-12)
		cadence += nearness / _set_of.loops[index][2]
		total += nearness
		if _place(index).distance_to(_velocity) < _place(nearest).distance_to(_velocity):
			nearest = index
	cadence /= total
	for index in range(1, _set_of.loops.size()):
		tree.set("parameters/%d/speed/scale" % index, cadence * _set_of.loops[index][2])

	tree.advance(delta)
	# The loops go straight, so the turns of the node and the model are all that their travel needs.
	position += basis * tree.get_root_motion_position().rotated(Vector3.UP, _swing)
	if nearest:
		_emit_markers(nearest, cadence * delta)
	_phase = fmod(_phase + cadence * delta, 1.0)


## A sideways and a backward loop would cross the legs if blended. The nearer one plays, with the model turned by this.
func _swing_for(velocity: Vector2) -> float:
	for pair: Array in _set_of.crossings:
		var past := _place(pair[0]).angle_to(velocity)
		var short := _place(pair[1]).angle_to(velocity)
		if past > 0 and short < 0 and past - short < PI:
			return past if past < -short else short
	return 0.0


func _emit_markers(index: int, passed: float) -> void:
	var clip: String = tree.tree_root.get_blend_point_node(index).get_node("clip").animation
	for marker: Array in _set_of.markers[clip]:
		if fposmod(marker[1] / _set_of.loops[index][2] - _phase, 1.0) < passed:
			marker_passed.emit(marker[0])


func _place(index: int) -> Vector2:
	return Vector2(_set_of.loops[index][0], _set_of.loops[index][1])
