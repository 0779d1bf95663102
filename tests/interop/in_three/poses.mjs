// node poses.mjs NODE_MODULES FILE SECONDS BONE...: prints where three.js has those bones at that time, with Z up.
import fs from "node:fs";
import { pathToFileURL } from "node:url";

const [modules, file, seconds, ...bones] = process.argv.slice(2);
const load = (path) => import(pathToFileURL(`${modules}/three/${path}`));
globalThis.window = globalThis.self = globalThis;
const THREE = await load("build/three.module.js");
const bytes = new Uint8Array(fs.readFileSync(file)).buffer;
let scene, clip, unit = 0.01;
if (file.endsWith(".glb")) {
  const read = await new (await load("examples/jsm/loaders/GLTFLoader.js")).GLTFLoader().parseAsync(bytes, "");
  [scene, clip, unit] = [read.scene, read.animations[0], 1];
} else if (file.endsWith(".fbx")) {
  scene = new (await load("examples/jsm/loaders/FBXLoader.js")).FBXLoader().parse(bytes, "");
  clip = scene.animations[0];
} else {
  const read = new (await load("examples/jsm/loaders/BVHLoader.js")).BVHLoader().parse(fs.readFileSync(file, "utf8"));
  [scene, clip] = [new THREE.Group().add(read.skeleton.bones[0]), read.clip];
}
const mixer = new THREE.AnimationMixer(scene);
mixer.clipAction(clip).play();
mixer.setTime(Number(seconds));
const places = bones.map((name) => scene.getObjectByName(name).getWorldPosition(new THREE.Vector3()).multiplyScalar(unit));
console.log(JSON.stringify(places.map(({ x, y, z }) => [x, -z, y])));
