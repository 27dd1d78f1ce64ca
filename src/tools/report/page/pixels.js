// Reads the samples of a decoded image, and converts them for display.

const MAX_FLOAT_DIGITS = 9;
const NAN_COLOR = [255, 0, 255, 255];

/** @param {ImageFormat} image */
export const hasFloatSamples = (image) => image.bits === 32;

/** @param {ImageFormat} image */
export const getFullScale = (image) => (hasFloatSamples(image) ? 1 : 2 ** image.bits - 1);

/**
 * Returns the samples of a pixel, or none if it is outside the image.
 * @param {SampleImage} image
 * @param {Point} pixel
 */
export function getPixel(image, {x, y}) {
  const offset = (y * image.width + x) * image.channels;
  return x < image.width && y < image.height ? [...image.samples.subarray(offset, offset + image.channels)] : [];
}

/**
 * Returns the value that the file stores for `sample`. A float has the fewest digits that round-trip.
 * @param {ImageFormat} image
 * @param {number} sample
 */
export function formatSample(image, sample) {
  if (image.maxValue) return String(Math.round(sample * image.maxValue / getFullScale(image)));
  if (Number.isInteger(sample) && Math.abs(sample) < 10 ** MAX_FLOAT_DIGITS) return String(sample);
  let digits = 1;
  while (digits < MAX_FLOAT_DIGITS && Math.fround(Number(sample.toPrecision(digits))) !== sample) digits++;
  return String(Number(sample.toPrecision(digits)));
}

/** @param {number} linear */
const encodeSrgb = (linear) => (linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055);

/**
 * Float samples are linear and premultiplied. An additive pixel gets the minimum alpha that can represent its color.
 * @param {Uint8ClampedArray} rgba
 * @param {SampleImage} image
 * @param {number} gain
 */
function convertFloatSamples(rgba, {channels, samples}, gain) {
  for (let source = 0, target = 0; source < samples.length; source += channels, target += 4) {
    const peak = gain * Math.max(samples[source], samples[source + 1], samples[source + 2]);
    const alpha = Math.min(Math.max(channels === 4 ? samples[source + 3] : 1, peak), 1);
    for (let c = 0; c < 3; c++) rgba[target + c] = 255 * encodeSrgb(gain * samples[source + c] / alpha);
    rgba[target + 3] = 255 * alpha;
    if (Number.isNaN(alpha)) rgba.set(NAN_COLOR, target);
  }
}

/**
 * @param {Uint8ClampedArray} rgba
 * @param {SampleImage} image
 * @param {number} scale
 */
function convertIntegerSamples(rgba, {channels, samples}, scale) {
  for (let source = 0, target = 0; source < samples.length; source += channels, target += 4)
    for (let c = 0; c < 4; c++) rgba[target + c] = c < channels ? scale * samples[source + c] : 255;
}

/**
 * @param {SampleImage} image
 * @param {number} exposureStops applies only to float samples
 */
export function convertToImageData(image, exposureStops) {
  const imageData = new ImageData(image.width, image.height);
  if (hasFloatSamples(image)) convertFloatSamples(imageData.data, image, 2 ** exposureStops);
  else convertIntegerSamples(imageData.data, image, 255 / getFullScale(image));
  return imageData;
}

/**
 * Returns the pixel of `region` in which the images differ most. NaN on one side is the largest difference.
 * @param {SampleImage} a
 * @param {SampleImage} b
 * @param {Rect} region
 * @returns {Point}
 */
export function findWorstPixel(a, b, region) {
  let worst = {x: region.x, y: region.y, difference: 0};
  for (let y = region.y; y < region.y + region.height; y++)
    for (let x = region.x; x < region.x + region.width; x++) {
      const samplesA = getPixel(a, {x, y});
      const samplesB = getPixel(b, {x, y});
      for (let c = 0; c < Math.min(samplesA.length, samplesB.length); c++) {
        const isOneNan = Number.isNaN(samplesA[c]) !== Number.isNaN(samplesB[c]);
        const difference =
          isOneNan ? Infinity : Math.abs(samplesA[c] / getFullScale(a) - samplesB[c] / getFullScale(b));
        if (difference > worst.difference) worst = {x, y, difference};
      }
    }
  return worst;
}
