// node avatar.mjs NODE_MODULES AVATAR.vrm CLIP.vrma SECONDS: prints where three-vrm has the avatar's bones at that
// time, with Z up, its expressions' weights, and its warnings.
import fs from "node:fs";
import { pathToFileURL } from "node:url";

const [modules, avatarFile, clipFile, seconds] = process.argv.slice(2);
const load = (path) => import(pathToFileURL(`${modules}/${path}`));
globalThis.window = globalThis.self = globalThis;
const warnings = [];
console.warn = (text) => warnings.push(text);
const THREE = await load("three/build/three.module.js");
const { GLTFLoader } = await load("three/examples/jsm/loaders/GLTFLoader.js");
const { VRMLoaderPlugin, VRMUtils } = await load("@pixiv/three-vrm/lib/three-vrm.module.js");
const animation = await load("@pixiv/three-vrm-animation/lib/three-vrm-animation.module.js");

async function read(file, Plugin) {
  const loader = new GLTFLoader().register((parser) => new Plugin(parser));
  return (await loader.parseAsync(new Uint8Array(fs.readFileSync(file)).buffer, "")).userData;
}

const { vrm } = await read(avatarFile, VRMLoaderPlugin);
VRMUtils.rotateVRM0(vrm);
const { vrmAnimations } = await read(clipFile, animation.VRMAnimationLoaderPlugin);
const mixer = new THREE.AnimationMixer(vrm.scene);
mixer.clipAction(animation.createVRMAnimationClip(vrmAnimations[0], vrm)).play();
mixer.setTime(Number(seconds));
vrm.update(0);
const places = {};
for (const [bone, { node }] of Object.entries(vrm.humanoid.humanBones)) {
  const { x, y, z } = node.getWorldPosition(new THREE.Vector3());
  places[bone] = [x, -z, y];
}
const weights = Object.fromEntries(vrm.expressionManager.expressions.map((each) => [each.expressionName, each.weight]));
console.log(JSON.stringify({ places, weights, warnings }));
