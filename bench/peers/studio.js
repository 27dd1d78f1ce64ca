// A studio like that of --model: environment light, a key light with a shadow map, a soft shadow on the ground and a
// gradient background. It has no ambient occlusion.
import * as T from 'three';
import {RoomEnvironment} from '/node_modules/three/examples/jsm/environments/RoomEnvironment.js';

function createGradientTexture(createGradient, stops) {
  const canvas = Object.assign(document.createElement('canvas'), {width: 128, height: 128}), context = canvas.getContext('2d');
  context.fillStyle = createGradient(context);
  stops.forEach((color, offset) => context.fillStyle.addColorStop(offset, color));
  context.fillRect(0, 0, 128, 128);
  return Object.assign(new T.CanvasTexture(canvas), {colorSpace: T.SRGBColorSpace, minFilter: T.LinearFilter});
}

export function createStudio(width, height) {
  const renderer = new T.WebGLRenderer({antialias: true, preserveDrawingBuffer: true});
  renderer.setSize(width, height);
  renderer.toneMapping = T.NeutralToneMapping;
  renderer.shadowMap.enabled = true;
  const gl = renderer.getContext();
  window.driver = gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info').UNMASKED_RENDERER_WEBGL);

  const scene = new T.Scene();
  scene.environment = new T.PMREMGenerator(renderer).fromScene(new RoomEnvironment(), 0.04).texture;
  scene.background = createGradientTexture((c) => c.createLinearGradient(0, 0, 0, 128), ['#dfe3ea', '#b4b8c3']);
  const key = Object.assign(new T.DirectionalLight('#fff', 1.7), {castShadow: true});
  key.shadow.normalBias = 0.02;
  Object.assign(key.shadow.camera, {left: -1.8, right: 1.8, top: 1.8, bottom: -1.8, far: 10});
  scene.add(key, key.target);
  return {renderer, scene, key};
}

export function createGroundShadow(width) {
  const map = createGradientTexture((c) => c.createRadialGradient(64, 64, 0, 64, 64, 64), ['#0008', '#0000']);
  return new T.Mesh(new T.PlaneGeometry(width, width).rotateX(-Math.PI / 2), new T.MeshBasicMaterial({map, transparent: true}));
}

// Rotates the lighting with a camera that looks at `center` from the azimuth `yaw`, in radians.
export function placeKeyLight(scene, key, center, yaw) {
  scene.environmentRotation.y = yaw;
  key.target.position.copy(center);
  key.position.set(-2, 3.5, 2.6).applyAxisAngle(T.Object3D.DEFAULT_UP, yaw).add(center);
}
