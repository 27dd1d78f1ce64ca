// The camera, color conversions and fog, shared by the surface, sky, resolve and filter programs.

// llvmpipe before Mesa 23 checks bounds at every read of a uniform, but reads a flat varying at no cost. So a surface's
// vertex stage forwards the uniforms that fragments read most, which RF_HOT_UNIFORM declares.
#if !RF_UNIFORMS_AS_VARYINGS
#define RF_HOT_UNIFORM(type, name, uniform_name) uniform type name
#elif RF_FRAGMENT
#define RF_HOT_UNIFORM(type, name, uniform_name) flat in type name
#else
#define RF_HOT_UNIFORM(type, name, uniform_name) uniform type uniform_name; flat out type name
#endif

// In an instanced draw, the vertex stage forwards these uniforms from the instance's attributes.
#if !RF_INSTANCED
#define RF_INSTANCE_UNIFORM(type, name, uniform_name) RF_HOT_UNIFORM(type, name, uniform_name)
#elif RF_FRAGMENT
#define RF_INSTANCE_UNIFORM(type, name, uniform_name) flat in type name
#else
#define RF_INSTANCE_UNIFORM(type, name, uniform_name) flat out type name
#endif

RF_HOT_UNIFORM(float, scene_time, scene_time_uniform);
RF_HOT_UNIFORM(vec2, frame_size, frame_size_uniform);
RF_HOT_UNIFORM(float, rf_first_row, rf_first_row_uniform);
uniform vec3 camera_position;
RF_HOT_UNIFORM(mat4, view_matrix, view_matrix_uniform);
uniform mat4 projection_matrix;

#if RF_ORTHOGRAPHIC
// The dot product of an eye-relative position with this vector is its depth.
#define rf_depth_axis (-vec3(view_matrix[0].z, view_matrix[1].z, view_matrix[2].z))
// The direction of the view ray through an eye-relative position, with any length.
#define rf_get_ray_direction(position) rf_depth_axis
#else
#define rf_get_ray_direction(position) (position)
#endif

#if RF_CHECKS_LOOP_LIMIT
layout(std430, binding = 1) writeonly buffer RF_LoopCheck { uint rf_truncated_program_id; };
uniform uint rf_program_id;
bool rf_exceeded_loop_limit();
#define rf_check_loop_limit() if (rf_exceeded_loop_limit()) rf_truncated_program_id = rf_program_id
#else
#define rf_check_loop_limit()
#endif

#if RF_HAS_EXPOSURE
uniform float rf_exposure;
#else
const float rf_exposure = 1.0;
#endif

// Least-squares fits to the sRGB transfer functions above their linear segments, accurate to 1/50 of an 8-bit level.
// The fits cost a third as much as pow().
vec3 from_srgb(vec3 v) {
    vec3 curve = 0.00091688 + v * (0.03274638 + v * (0.51938045 + v * (0.66716284 + v * (0.08728124 * v - 0.30737758))));
    return mix(curve, v * (1.0 / 12.92), lessThan(v, vec3(0.04045)));
}

vec3 to_srgb(vec3 c) {
    vec3 half_power = sqrt(max(c, 0.0)), quarter_power = sqrt(half_power);
    vec3 curve = quarter_power * (0.19613339 - 0.3355058 * half_power) + 1.12268681 * half_power + 0.08133107 * c - 0.06461114;
    return mix(curve, 12.92 * c, lessThan(c, vec3(0.0031308)));
}

// Converts exposed linear radiance to display color: tone mapping, then sRGB encoding.
vec3 rf_tonemap(vec3 radiance) {
    return to_srgb(rf_apply_tone_curve(radiance));
}

#if RF_FRAGMENT && RF_INPUT_MASK
vec3 rf_inverse_tonemap(vec3 display_color) {
    const float max_display_value = 0.9985; // 1.0 may be infinite radiance, and this value rounds to 255
    return rf_invert_tone_curve(from_srgb(clamp(display_color, 0.0, max_display_value)));
}
#endif

#if RF_HAS_REFLECTION
// Keeps a NaN of a user's shader from spreading. Compilers may remove isnan(), but not a test of the bits.
vec3 rf_remove_non_finite(vec3 radiance) {
    const uint exponent_bits = 0x7F800000u;
    return mix(radiance, vec3(0.0), equal(floatBitsToUint(radiance) & exponent_bits, uvec3(exponent_bits)));
}
#endif

// NaN and infinity become black, so that no filter spreads them.
vec3 rf_apply_exposure(vec3 radiance) {
    const float max_finite = 3e38;
    return mix(vec3(0.0), min(radiance * rf_exposure, RF_MAX_RADIANCE), lessThan(abs(radiance), vec3(max_finite)));
}

// Returns the value that an opaque fragment writes, in the target's format.
vec3 rf_encode_output(vec3 radiance) {
    return RF_FORMAT == RF_FORMAT_HDR_COLOR ? rf_apply_exposure(radiance) : rf_tonemap(rf_apply_exposure(radiance));
}

RF_HOT_UNIFORM(vec4, rf_fog, rf_fog_uniform); // color and density
#if RF_FOG_SEGMENT_COUNT
uniform vec3 rf_fog_segment_ends[RF_FOG_SEGMENT_COUNT];
uniform vec4 rf_fog_segments[RF_FOG_SEGMENT_COUNT];
#endif

vec4 rf_add_fog_segment(vec4 scattering, vec4 fog, float distance_meters) {
    float transmittance = exp(-fog.a * distance_meters);
    return vec4(scattering.rgb + fog.rgb * (scattering.a - scattering.a * transmittance), scattering.a * transmittance);
}

#if RF_ORTHOGRAPHIC
// As rf_integrate_fog, for the ray that starts at `origin` on the camera plane.
vec4 rf_integrate_parallel_fog(vec3 origin, float total_distance, bool includes_last_segment) {
    vec4 scattering = vec4(0.0, 0.0, 0.0, 1.0);
    float start = 0.0;
#if RF_FOG_SEGMENT_COUNT
    for (int i = 0; i < RF_FOG_SEGMENT_COUNT; i++) {
        float slope = dot(rf_fog_segment_ends[i], normalize(rf_depth_axis));
        float end = slope == 0.0 ? start : clamp((1.0 - dot(rf_fog_segment_ends[i], origin)) / slope, start, total_distance);
        scattering = rf_add_fog_segment(scattering, rf_fog_segments[i], end - start);
        start = end;
    }
#endif
    return includes_last_segment ? rf_add_fog_segment(scattering, rf_fog, total_distance - start) : scattering;
}

vec4 rf_integrate_fog(vec3 position, bool includes_last_segment) {
    vec3 forward = normalize(rf_depth_axis);
    float total_distance = max(dot(position, forward), 0.0);
    return rf_integrate_parallel_fog(position - forward * total_distance, total_distance, includes_last_segment);
}
#else
// Returns the in-scattered radiance between the eye and `position`, and the transmittance in alpha. A view through
// portals has one fog segment for each world that its rays cross.
vec4 rf_integrate_fog(vec3 position, bool includes_last_segment) {
    vec4 scattering = vec4(0.0, 0.0, 0.0, 1.0);
    float total_distance = length(position), start = 0.0;
#if RF_FOG_SEGMENT_COUNT
    for (int i = 0; i < RF_FOG_SEGMENT_COUNT; i++) {
        float end = max(total_distance / max(dot(rf_fog_segment_ends[i], position), 1.0), start);
        scattering = rf_add_fog_segment(scattering, rf_fog_segments[i], end - start);
        start = end;
    }
#endif
    return includes_last_segment ? rf_add_fog_segment(scattering, rf_fog, total_distance - start) : scattering;
}
#endif

#if RF_ENVIRONMENT_MODE || RF_SKY_KIND == RF_SKY_PANORAMA
RF_HOT_UNIFORM(vec3, rf_environment_rotation, rf_environment_rotation_uniform); // cos(yaw), sin(yaw), intensity
uniform sampler2D rf_panorama;

vec3 rf_to_environment_space(vec3 d) {
    return vec3(rf_environment_rotation.x * d.x - rf_environment_rotation.y * d.z, d.y, rf_environment_rotation.y * d.x + rf_environment_rotation.x * d.z);
}

// Samples the equirectangular map in direction `d`, at the mip level whose texels span `texel_angle` radians.
vec3 rf_sample_panorama(vec3 d, float texel_angle) {
    const float inverse_pi = 0.318309886, epsilon = 1e-20;
    vec2 uv = inverse_pi * vec2(0.5 * atan(d.x, epsilon - d.z), atan(length(d.xz), d.y));
    return textureLod(rf_panorama, uv + vec2(0.5, 0.0), log2(max(texel_angle * inverse_pi * float(textureSize(rf_panorama, 0).y), 1.0))).rgb;
}
#endif
