// Loads and decodes the stored sample values of an image, top row first. images.c writes one script for each image,
// which calls receiveSamples.
import {addElement} from 'page/elements.js';

const SAMPLE_ARRAYS = {8: Uint8Array, 16: Uint16Array, 32: Float32Array};

/**
 * Runs the sample script of an image that the page does not embed. Its data is not cached, which bounds memory use.
 * @param {string} name
 * @returns {Promise<PackedImage>}
 */
function loadSampleScript(name) {
  return new Promise((resolve, reject) => {
    const script = addElement(document.head, 'script', {src: `${name}.js`});
    script.onload = script.onerror = () => {
      const packed = packedImages.get(name);
      packedImages.delete(name);
      script.remove();
      if (packed) resolve(packed);
      else reject(new Error(`This page does not embed ${name}. Keep the report's images directory beside it.`));
    };
  });
}

/**
 * @param {string} name
 * @returns {Promise<SampleImage>}
 */
export async function loadImage(name) {
  const {data, ...format} = packedImages.get(name) ?? await loadSampleScript(name);
  const deflated = await fetch(`data:;base64,${data}`);
  const buffer = await new Response(deflated.body?.pipeThrough(new DecompressionStream('deflate'))).arrayBuffer();
  const bytes = new Uint8Array(buffer);
  const rowBytes = bytes.length / format.height;
  for (let i = rowBytes; i < bytes.length; i++) bytes[i] += bytes[i - rowBytes]; // reverses PNG's Up filter
  return {...format, samples: new SAMPLE_ARRAYS[format.bits](buffer)};
}
