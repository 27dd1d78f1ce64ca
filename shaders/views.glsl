// The functions with which a surface samples other views.
uniform sampler2D rf_view, rf_view_depth, rf_mirror, rf_mirror_depth;

#if RF_HAS_CUSTOM_SHADER || RF_HAS_FEATURE(RF_FEATURE_TRANSMISSION)
vec4 rf_sample_view(sampler2D image, vec2 screen) {
    vec2 center = rf_frag_coord.xy / frame_size;
    screen = rf_check_finite(vec4(screen, 0.0, 0.0)).xy;
    return rf_check_finite(textureLod(image, clamp(screen, max(center - rf_sample_radius.x, rf_sample_bounds.xy), min(center + rf_sample_radius.x, rf_sample_bounds.zw)), 0.0));
}

// Objects in front of a lens have no coverage in its view. A lookup that touches one reads its own pixel instead.
bool rf_is_occluded(vec4 texel) {
    const float min_coverage = 0.9999;
    return RF_HAS_OCCLUSION_MASK == 1 && texel.a < min_coverage;
}

// Returns the scene radiance that a texel of the view encodes.
vec3 rf_decode_view_texel(vec4 texel) {
    vec3 radiance = texel.rgb / rf_exposure;
#if RF_REMOVES_FOG
    // The fog in front of the surface is applied to the shader's result, so it is removed here.
    const float min_transmittance = 1e-6;
    vec4 scattering = rf_get_surface_fog(rf_position);
    radiance = (radiance - scattering.rgb) / max(scattering.a, min_transmittance);
#endif
    return radiance;
}

vec3 view_color(vec2 screen) {
#if RF_HAS_BIT(RF_INPUT_MASK, RF_INPUT_VIEW)
    vec4 texel = rf_sample_view(rf_view, screen), center_texel = texelFetch(rf_view, ivec2(rf_frag_coord.xy), 0);
    return rf_decode_view_texel(rf_is_occluded(texel) ? center_texel : texel);
#else
    return rf_fog.rgb;
#endif
}

// `blur` is the approximate width as a fraction of the frame's height. Four taps hide the mipmap's blockiness.
vec4 rf_sample_view_blurred(vec2 screen, float blur) {
    const float tap_spacing = 0.45;
    float pixels = max(blur, 0.0) * frame_size.y, level = log2(1.0 + pixels);
    vec2 offset = tap_spacing * pixels / frame_size, mirrored_offset = vec2(offset.x, -offset.y);
    return 0.25 * (textureLod(rf_view, screen + offset, level) + textureLod(rf_view, screen - offset, level) +
                   textureLod(rf_view, screen + mirrored_offset, level) + textureLod(rf_view, screen - mirrored_offset, level));
}

vec3 view_color(vec2 screen, float blur) {
    return RF_HAS_BIT(RF_INPUT_MASK, RF_INPUT_VIEW) ? rf_decode_view_texel(rf_check_finite(rf_sample_view_blurred(screen, blur))) : rf_fog.rgb;
}

float view_depth(vec2 screen) {
#if RF_HAS_BIT(RF_INPUT_MASK, RF_INPUT_VIEW_DEPTH)
    bool is_occluded = rf_is_occluded(rf_sample_view(rf_view, screen));
    return max(rf_sample_view(rf_view_depth, is_occluded ? rf_frag_coord.xy / frame_size : screen).r, rf_sample_radius.y);
#else
    return RF_SKY_DEPTH;
#endif
}

vec3 mirror_color(vec2 screen) {
    return RF_HAS_BIT(RF_INPUT_MASK, RF_INPUT_MIRROR) ? rf_sample_view(rf_mirror, screen).rgb / rf_exposure : rf_fog.rgb;
}

float mirror_depth(vec2 screen) {
    return RF_HAS_BIT(RF_INPUT_MASK, RF_INPUT_MIRROR_DEPTH) ? rf_sample_view(rf_mirror_depth, screen).r : RF_SKY_DEPTH;
}
#endif

#if RF_HAS_BIT(RF_INPUT_MASK, RF_INPUT_LENS_FRONT)
uniform sampler2D rf_lens_front; // a depth buffer, which is 0 outside the lens
uniform float rf_lens_plane;     // the depth buffer's value at the lens's nearest point

float rf_fetch_lens_front(int dx, int dy) {
    return texelFetch(rf_lens_front, clamp(ivec2(rf_frag_coord.xy) + ivec2(dx, dy), ivec2(0), ivec2(frame_size) - 1), 0).r;
}

// Returns the fraction of this pixel's samples that lie behind the front of the lens that reads this view.
float rf_get_coverage_behind_lens() {
    const vec4 sample_x = vec4(RF_MSAA_SAMPLE_X) - 0.5, sample_y = vec4(RF_MSAA_SAMPLE_Y) - 0.5;
    vec4 neighbors = vec4(rf_fetch_lens_front(-1, 0), rf_fetch_lens_front(1, 0), rf_fetch_lens_front(0, -1), rf_fetch_lens_front(0, 1));
    float front = rf_fetch_lens_front(0, 0), nearest_neighbor = max(max(neighbors.x, neighbors.y), max(neighbors.z, neighbors.w));
    vec2 slope = mix(vec2(0.0), (neighbors.yw - neighbors.xz) / 2.0, greaterThan(min(neighbors.xz, neighbors.yw), vec2(0.0)));
    front = front > 0.0 ? front : nearest_neighbor > 0.0 ? nearest_neighbor : rf_lens_plane;
    slope -= vec2(dFdx(rf_frag_coord.z), dFdy(rf_frag_coord.z));
    return dot(step(rf_frag_coord.z, front + slope.x * sample_x + slope.y * sample_y), vec4(0.25));
}
#else
float rf_get_coverage_behind_lens() {
    return 1.0;
}
#endif
