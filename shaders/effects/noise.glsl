// Value noise from integer hashes, identical on every driver. All results lie between 0 and 1.

float hash(ivec3 cell) {
    uvec3 mixed = uvec3(cell) * uvec3(0x9E3779B1u, 0x85EBCA77u, 0xC2B2AE3Du);
    uint bits = mixed.x + (mixed.y ^ mixed.y >> 15) + (mixed.z ^ mixed.z >> 13);
    bits = (bits ^ bits >> 16) * 0x7FEB352Du;
    bits = (bits ^ bits >> 15) * 0x846CA68Bu;
    return float(bits >> 8) / 16777216.0;
}

float rf_noise_layer(ivec3 cell, vec2 weight) {
    return mix(mix(hash(cell), hash(cell + ivec3(1, 0, 0)), weight.x), mix(hash(cell + ivec3(0, 1, 0)), hash(cell + ivec3(1, 1, 0)), weight.x), weight.y);
}

float noise(vec2 position) {
    return rf_noise_layer(ivec3(floor(position), 0), smoothstep(0.0, 1.0, fract(position)));
}

float noise(vec3 position) {
    ivec3 cell = ivec3(floor(position));
    vec3 weight = smoothstep(0.0, 1.0, fract(position));
    return mix(rf_noise_layer(cell, weight.xy), rf_noise_layer(cell + ivec3(0, 0, 1), weight.xy), weight.z);
}

// Four octaves.
float fractal_noise(vec3 position) {
    return (8.0 * noise(position) + 4.0 * noise(2.03 * position) + 2.0 * noise(4.07 * position) + noise(8.11 * position)) / 15.0;
}
