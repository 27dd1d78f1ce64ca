// Collects the data of the sample scripts. This is a classic script, since embedded samples run before any module.
globalThis.packedImages = new Map();
globalThis.receiveSamples = (name, packed) => {
  packedImages.set(name, packed);
};
