layout(location = 0) out vec4 rf_frag_color;

uniform vec3 rf_object_id;

struct Surface {
    vec3 position, normal;
    vec3 view; // toward the eye
    vec2 uv;
    vec2 screen; // 0 to 1, from the bottom left
    vec2 lookup; // where a portal's mapping reads its view
    float depth;
    vec4 color;
    vec3 emissive;
    float roughness, metalness, occlusion;
};

#if RF_HAS_CUSTOM_SHADER
vec3 lit(Surface s) {
    return rf_shade_standard(s.color.rgb, s.emissive, s.position - camera_position, s.normal, s.view, s.roughness, s.metalness, s.occlusion);
}
#endif

float rf_compute_falloff() {
    vec2 offset = rf_uv * 2.0 - 1.0;
#if RF_FALLOFF == RF_FALLOFF_DISC
    float radius = length(offset);
    return clamp((1.0 - radius) / fwidth(radius), 0.0, 1.0);
#elif RF_FALLOFF == RF_FALLOFF_GLOW
    offset *= offset;
    float remaining = max(1.0 - offset.y - offset.x * (rf_falloff.x + rf_falloff.y * offset.x), 0.0);
    return remaining * (1.0 - rf_falloff.z + rf_falloff.z * remaining * remaining);
#else
    return 1.0;
#endif
}

#if RF_LISTS_OCCLUSION
#define rf_sample_ambient_occlusion(normal) uintBitsToFloat(rf_words[RF_OCCLUSION_WORD])
#elif RF_HAS_OCCLUSION_VOLUME
uniform sampler3D rf_occlusion; // see scene/ambient_occlusion.h
uniform mat4 rf_occlusion_matrix;

float rf_sample_ambient_occlusion(vec3 normal) {
    normal = normalize(mat3(rf_occlusion_matrix) * normal);
    vec4 texel = textureLod(rf_occlusion, ((rf_occlusion_matrix * vec4(rf_position, 1.0)).xyz + RF_OCCLUSION_OFFSET_TEXELS * normal) / vec3(textureSize(rf_occlusion, 0)), 0.0);
    return clamp(1.0 + RF_OCCLUSION_NOISE_MARGIN - RF_OCCLUSION_GAIN * texel.a - dot(normal, 2.0 * texel.rgb - 1.0), 0.0, 1.0);
}
#endif

// MSAA shades at the pixel's center, which may lie far outside a thin triangle, so its colors are extrapolated.
uniform vec4 rf_vertex_color_bounds[2];

vec4 rf_get_base_color() {
    const bool is_clamped = RF_FALLOFF == RF_FALLOFF_NONE && RF_HAS_VERTEX_SHADER == 0;
    return RF_HAS_VERTEX_COLORS == 0 ? rf_color : is_clamped ? clamp(rf_vertex_color, rf_color * rf_vertex_color_bounds[0], rf_color * rf_vertex_color_bounds[1]) : rf_vertex_color;
}

// A zero normal faces the eye.
vec3 rf_get_smooth_normal(vec3 view) {
    const float view_weight = 1e-15;
    return normalize(rf_normal + view_weight * view);
}

// A fragment list stores the variance as the normal's squared length.
float rf_compute_normal_variance(vec3 view) {
#if !RF_FILTERS_SPECULAR
    return 0.0;
#elif RF_FRAGMENT_LIST
    return dot(rf_normal, rf_normal);
#else
    vec3 dx = cross(dFdx(rf_normal), view), dy = cross(dFdy(rf_normal), view);
    return RF_NORMAL_VARIANCE_SCALE * (dot(dx, dx) + dot(dy, dy)) / max(dot(rf_normal, rf_normal), RF_EPSILON);
#endif
}

Surface rf_evaluate_surface() {
    vec2 screen = rf_frag_coord.xy / frame_size, uv = RF_IS_SCREEN == 1 ? screen : rf_uv;
    vec3 view = normalize(-rf_get_ray_direction(rf_position));
    Surface s = Surface(rf_position + camera_position, rf_get_smooth_normal(view), view, uv, screen, RF_UV_MAPPED == 1 ? uv : screen,
                        rf_view_depth_meters, rf_get_base_color(), rf_emissive.rgb, rf_material.x, rf_material.y, 1.0);
#if RF_ANALYTIC_SPHERE
    vec3 center = RF_ORTHOGRAPHIC == 1 ? rf_sphere.xyz - rf_position : rf_sphere.xyz; // from a point of the view ray
    vec3 lateral = (s.view * dot(s.view, center) - center) / rf_sphere.w;
    lateral *= inversesqrt(max(dot(lateral, lateral), 1.0)); // the center of a silhouette pixel may miss the sphere
    s.normal = lateral + s.view * sqrt(max(1.0 - dot(lateral, lateral), 0.0));
    s.position = camera_position + rf_sphere.xyz + s.normal * rf_sphere.w;
#endif
#if RF_SHADOW_COUNT
    rf_mesh_normal = s.normal;
#endif
    rf_sample_host_maps();
    rf_normal_variance = rf_compute_normal_variance(view);
    rf_normal_map_variance = min(rf_get_normal_map_variance(), RF_MAX_NORMAL_VARIANCE);
    s.color *= vec4(rf_color_texel.rgb, RF_HAS_PACKED_COLOR_MAP == 1 ? 1.0 : rf_color_texel.a);
    s.color.a *= rf_compute_falloff() * rf_opacity_texel.a;
    s.emissive *= rf_emissive_texel.rgb;
    vec3 factors = RF_TEXEL(RF_MAP_METAL_ROUGHNESS).rgb, smooth_normal = s.normal;
    s.roughness *= factors.g * RF_TEXEL(RF_MAP_ROUGHNESS).g;
    s.metalness *= factors.b * RF_TEXEL(RF_MAP_METALNESS).g;
#if RF_HAS_BIT(RF_MAP_MASK, RF_MAP_GLOSSINESS)
    s.roughness = 1.0 - (1.0 - s.roughness) * RF_TEXEL(RF_MAP_GLOSSINESS).a;
#endif
#if RF_HAS_BIT(RF_MAP_MASK, RF_MAP_OCCLUSION)
    s.occlusion = mix(1.0, RF_TEXEL(RF_MAP_OCCLUSION).r, rf_emissive.a);
#endif
#if RF_HAS_BIT(RF_MAP_MASK, RF_MAP_NORMAL)
    s.normal = rf_apply_normal_map(s.normal, RF_MAP_NORMAL, RF_UV(RF_MAP_NORMAL), rf_normal_texel, rf_material.w);
#endif
    float face_sign = RF_TWO_SIDED == 1 && !rf_front_facing ? -1.0 : 1.0;
    s.normal *= face_sign;
#if RF_HAS_OCCLUSION_VOLUME
    s.occlusion = min(s.occlusion, rf_sample_ambient_occlusion(smooth_normal * face_sign));
#endif
#if RF_HAS_BIT(RF_INPUT_MASK, RF_INPUT_OCCLUSION)
    s.occlusion = min(s.occlusion, rf_sample_screen_occlusion(rf_frag_coord.xy, s.depth, abs(dot(smooth_normal, s.view))));
#endif
    rf_evaluate_features(smooth_normal, s.normal, face_sign);
#if RF_HAS_REFLECTION
    rf_evaluate_reflection(s.normal, s.view, s.roughness);
#endif
#if RF_HAS_FEATURE(RF_FEATURE_TRANSMISSION)
    rf_evaluate_transmission(s.normal, s.view, s.roughness);
#endif
    return s;
}

#if RF_HAS_CUSTOM_SHADER
void rf_start();
vec4 shade(Surface s);
#elif RF_CATCHES_SHADOWS
#define rf_start()
// Black, with the alpha that darkens display colors as much as the shadows darken a white surface.
vec4 shade(Surface s) {
    const float inverse_gamma = 1.0 / 2.2;
    float shadowed = dot(rf_shade_standard(vec3(1.0), vec3(0.0), rf_position, s.normal, s.normal, 1.0, 0.0, 1.0), vec3(1.0));
    rf_ignores_shadows = true;
    float unshadowed = dot(rf_shade_standard(vec3(1.0), vec3(0.0), rf_position, s.normal, s.normal, 1.0, 0.0, 1.0), vec3(1.0));
    return vec4(vec3(0.0), s.color.a * (1.0 - pow((shadowed + RF_EPSILON) / (unshadowed + RF_EPSILON), inverse_gamma)));
}
#else
#define rf_start()
vec4 shade(Surface s) {
    return vec4(rf_shade_builtin(s.color.rgb, s.emissive, rf_position, s.normal, s.view, s.roughness, s.metalness, s.occlusion), s.color.a);
}
#endif

vec4 rf_encode_fragment(Surface s, vec4 shaded) {
    float transmittance = rf_get_surface_fog(rf_position).a, coverage = rf_get_coverage_behind_lens(), opacity = 1.0;
#if RF_TRANSMITS_ALPHA
    opacity = rf_transmit_background(shaded.rgb);
#endif
#if RF_FORMAT == RF_FORMAT_LINEAR_DEPTH
    return vec4(s.depth);
#elif RF_FORMAT == RF_FORMAT_NORMAL
    return vec4(0.5 + 0.5 * s.normal, 1.0);
#elif RF_FORMAT == RF_FORMAT_ID
    return vec4(rf_object_id, 1.0);
#elif RF_BLEND == RF_BLEND_DISPLAY
    return vec4(rf_tonemap(rf_apply_exposure(shaded.rgb)) * (shaded.a * coverage * transmittance), 0.0);
#elif RF_BLEND == RF_BLEND_ADDITIVE
    return vec4(rf_apply_exposure(shaded.rgb * (shaded.a * coverage * transmittance)), 0.0);
#elif RF_BLEND == RF_BLEND_ALPHA
    return vec4(rf_apply_exposure(rf_apply_fog(shaded.rgb, rf_position)), opacity) * (clamp(shaded.a, 0.0, 1.0) * coverage);
#else
    return vec4(rf_encode_output(rf_apply_fog(shaded.rgb, rf_position)), opacity);
#endif
}

// A shader that may write to memory would otherwise be depth-tested late.
#if RF_CHECKS_LOOP_LIMIT && !RF_HAS_DISCARD && RF_BLEND != RF_BLEND_MASK && RF_FORMAT != RF_FORMAT_SHADOW
layout(early_fragment_tests) in;
#endif

void main() {
    rf_load_surface();
#if RF_FORMAT == RF_FORMAT_SHADOW
    gl_FragDepth = rf_compute_caster_depth();
#endif
    rf_start();
    Surface s = rf_evaluate_surface();
    vec4 shaded = shade(s);
    rf_check_loop_limit();
#if RF_DETECTS_NAN
    rf_check_finite(vec4(shaded.rgb, RF_BLEND == RF_BLEND_OPAQUE ? 1.0 : shaded.a));
    rf_found_nan = rf_found_nan || rf_vertex_nan > 0.0;
    shaded.a = rf_found_nan ? 1.0 : shaded.a;
#endif
#if RF_HAS_COVERAGE_MAP
    int sample_mask = rf_get_sample_mask(rf_get_smooth_normal(s.view));
    if (sample_mask == 0)
        discard;
#elif RF_BLEND == RF_BLEND_MASK
    if (shaded.a < rf_material.z)
        discard;
#endif
    rf_frag_color = rf_mark_nan(rf_encode_fragment(s, shaded));
#if RF_WRITES_SAMPLE_MASK && RF_FRAGMENT_LIST
    rf_frag_color.a = uintBitsToFloat(floatBitsToUint(rf_frag_color.a) & ~15u | uint(15 - sample_mask)); // see pass/fragment_list.h
#elif RF_WRITES_SAMPLE_MASK
    gl_SampleMask[0] = sample_mask;
#endif
    rf_end_fragment();
}
