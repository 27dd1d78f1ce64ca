// Alpha to coverage for a mask. Level 0 of the mask's map holds alpha, and the other levels the fraction of texels that
// pass the alpha test; see scene/texture_alpha.h.
#if RF_HAS_COVERAGE_MAP
// Between levels 0 and 1 the test widens from a step into the identity, such that a uniform alpha gives 0 or 1 throughout.
float rf_compute_mask_coverage() {
    const float min_weight = 1e-4;
    const bool is_color_map = RF_COVERAGE_MAP == RF_MAP_COLOR;
    float texel_alpha = is_color_map ? rf_color_texel.a : rf_opacity_texel.a, other_alpha = rf_color.a * (is_color_map ? rf_opacity_texel.a : 1.0);
    float threshold = rf_material.z / max(other_alpha, min_weight), weight = min(rf_coverage_level, 1.0);
    return weight < min_weight ? step(threshold, texel_alpha) : clamp(threshold + (texel_alpha - threshold) / weight, 0.0, 1.0);
}

// Returns a bit for each covered sample. An ordered dither makes the mean exact.
int rf_get_sample_mask(vec3 normal) {
    float coverage = rf_compute_mask_coverage();
    ivec2 pixel = ivec2(rf_frag_coord.xy);
    int diagonal = pixel.x ^ pixel.y, bayer_index = (diagonal & 1) << 3 | (pixel.y & 1) << 2 | (diagonal & 2) | (pixel.y & 2) >> 1;
    // Masks on different planes take different samples, so that overlapping ones add up. The factors are arbitrary.
    // The position wraps, because far from the origin it would magnify the normal's rounding error.
    const float period = 64.0;
    vec3 position = 3.7 * rf_position + mod(3.7 * camera_position + vec3(1.3, 2.1, 3.4), period);
    int plane_hash = int(floor(dot(normal, position - period * round(position / period)) + 0.43));
    float dither = fract((float(bayer_index) + 0.5) / 16.0 + rf_mask.x);
#if RF_WRITES_SAMPLE_MASK
    // The product, in GF(4), of the hash and the pixel's index in its quad.
    int product = ((0xE4 * (pixel.x & 1) ^ 0x78 * (pixel.y & 1)) >> 2 * (plane_hash & 3)) & 3;
    return int(dot(step(vec4(ivec4(0, 2, 3, 1) ^ product) + 1.0, vec4(4.0 * coverage + dither)), vec4(1.0, 2.0, 4.0, 8.0)));
#else
    return coverage + fract(dither + 0.381966 * float(plane_hash & 3)) >= 1.0 ? 15 : 0;
#endif
}
#endif
