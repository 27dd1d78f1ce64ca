// The filters whose results the standard material samples. pass/lighting_passes.c chains them.
layout(location = 0) out vec4 rf_frag_color;

uniform sampler2D rf_view_depth;
uniform vec4 rf_filter_rect; // the first and the last pixel of the view

vec2 rf_clamp_to_view(vec2 pixel) {
    return clamp(pixel, rf_filter_rect.xy, rf_filter_rect.zw);
}

#if RF_FILTER == RF_FILTER_REFLECTION
uniform sampler2D rf_reflection;
uniform vec4 rf_reflection_blur_rect; // see reflection.glsl
uniform vec4 rf_mirror_plane;         // reflection_parameters.mirror_depth; the reference depth of an orthographic view

void main() {
    vec2 pixel = rf_clamp_to_view(rf_reflection_blur_rect.xy + 2.0 * gl_FragCoord.xy - 0.5);
    float depth = texelFetch(rf_view_depth, ivec2(pixel), 0).r, mirror = dot(rf_mirror_plane.xyz, vec3(floor(pixel) + 0.5, 1.0));
    float relative_depth = RF_ORTHOGRAPHIC == 1 ? 1.0 + (depth - mirror) / rf_mirror_plane.w : depth * abs(mirror);
    vec3 radiance = rf_remove_non_finite(textureLod(rf_reflection, (pixel + 0.5) / frame_size, 0.0).rgb);
    rf_frag_color = vec4(radiance, 1.0 - 1.0 / max(relative_depth, 1.0));
}

#elif RF_FILTER == RF_FILTER_OCCLUSION
uniform vec4 rf_camera_rays; // the scale and the offset from pixel coordinates to a ray of depth 1 in camera space

// The 3x3 texels of a block share one spiral of samples, which FILTER_OCCLUSION_BLUR sums again. So there is no noise.
const int RF_SAMPLES_PER_TEXEL = 8, RF_BLOCK_TEXEL_COUNT = 9;

#define rf_get_clip_w(depth) (RF_ORTHOGRAPHIC == 1 ? 1.0 : (depth))

// Returns the camera-space point of `pixel`, which must lie in the view.
vec3 rf_fetch_point(vec2 pixel) {
    float depth = texelFetch(rf_view_depth, ivec2(pixel), 0).r;
    return vec3(((pixel + 0.5) * rf_camera_rays.xy + rf_camera_rays.zw) * rf_get_clip_w(depth), depth);
}

// Returns the depth of a plane at the pixel before two evenly spaced ones. In perspective, inverse depth is linear.
float rf_extrapolate_depth(float first, float second) {
    const float min_denominator = 1e-12;
    return RF_ORTHOGRAPHIC == 1 ? 2.0 * first - second : first * second / max(2.0 * second - first, min_denominator);
}

// Returns the derivative, to second order, along `axis`, and in w how far `point` and the next three are from a line.
// Three points across a thin ledge may be in line by chance. The distance is infinite where the view ends.
vec4 rf_compute_step(vec2 pixel, vec3 point, vec2 axis) {
    vec2 last_pixel = rf_clamp_to_view(pixel + 3.0 * axis);
    vec3 first = rf_fetch_point(rf_clamp_to_view(pixel + axis)), second = rf_fetch_point(rf_clamp_to_view(pixel + 2.0 * axis));
    float error = max(abs(rf_extrapolate_depth(first.z, second.z) - point.z), abs(rf_extrapolate_depth(second.z, rf_fetch_point(last_pixel).z) - first.z));
    return vec4(2.0 * (first - point) - 0.5 * (second - point), last_pixel == pixel + 3.0 * axis ? error : RF_SKY_DEPTH);
}

// Returns the step on the side where the surface continues. In a gap between nearer objects it continues on neither,
// and is taken to face the camera, so that its occlusion does not vanish as the gap narrows.
vec4 rf_compute_tangent(vec2 pixel, vec3 point, vec2 axis, float pixel_size) {
    vec4 forward = rf_compute_step(pixel, point, axis), backward = rf_compute_step(pixel, point, -axis);
    vec4 tangent = forward.w < backward.w ? forward : vec4(-backward.xyz, backward.w);
    float side_depth = max(rf_fetch_point(rf_clamp_to_view(pixel + 3.0 * axis)).z, rf_fetch_point(rf_clamp_to_view(pixel - 3.0 * axis)).z);
    bool is_in_gap = tangent.w >= 0.5 * pixel_size && side_depth < point.z - 3.0 * pixel_size;
    return is_in_gap ? vec4(axis * pixel_size, 0.0, 0.0) : tangent;
}

// Each sample is a line toward the eye through the hemisphere around the point. The part of it behind the depth image
// is occluded, and counts by cosine / distance², whose integral along the line has a closed form. A thin object fills
// little of that volume, so it casts no halo. Lengths are in radii.
float rf_compute_occlusion(vec2 pixel, vec3 point, vec3 normal, bool is_needed) {
    const float golden_angle = 2.39996323, min_cosine = 0.05, min_slope = 0.03, epsilon = 1e-12, min_weight_sum = 0.5 * float(RF_SAMPLES_PER_TEXEL);
    const float step_angle = golden_angle * float(RF_BLOCK_TEXEL_COUNT), radius_step = 1.0 / float(RF_SAMPLES_PER_TEXEL);
    const mat2 rotation = mat2(cos(step_angle), sin(step_angle), -sin(step_angle), cos(step_angle));
    float inverse_radius = 1.0 / rf_occlusion_radius;
    vec3 view = RF_ORTHOGRAPHIC == 1 ? vec3(0.0, 0.0, -1.0) : -normalize(point);
    float NoV = max(dot(normal, view), min_cosine), inverse_NoV = 1.0 / NoV;
    vec2 pixel_size = rf_camera_rays.xy * (rf_get_clip_w(point.z) * inverse_radius), pixels_per_radius = 1.0 / pixel_size;
    vec2 lateral_normal = normal.xy - view.xy * dot(normal, view);

    float cell = dot(mod(floor(gl_FragCoord.xy) + 0.5, 3.0) - 0.5, vec2(1.0, 3.0));
    vec2 direction = vec2(cos(golden_angle * cell), sin(golden_angle * cell)), sum = vec2(0.0);
    float fraction = (cell + 0.5) * (radius_step / float(RF_BLOCK_TEXEL_COUNT));
    do {
        vec2 sample_pixel = rf_clamp_to_view(pixel + round(direction * fraction * pixels_per_radius)), offset = sample_pixel - pixel;
        vec3 occluder = rf_fetch_point(sample_pixel), difference = (occluder - point) * inverse_radius;
        vec2 lateral = offset * pixel_size;
        float lateral_view = dot(lateral, view.xy), squared_distance = dot(lateral, lateral) - lateral_view * lateral_view + epsilon;
        float inverse_distance = inversesqrt(squared_distance), distance = squared_distance * inverse_distance, plane_height = dot(lateral_normal, lateral);
        float half_chord = sqrt(max(1.0 - squared_distance, 0.0)), plane_z = -plane_height * inverse_NoV, z = dot(difference, view);
        float low = clamp(plane_z, -half_chord, half_chord);
        vec2 ends = vec2(low, clamp(min(z, plane_z + (dot(difference, normal) - min_slope * distance) * inverse_NoV), low, half_chord));
        vec2 integrals = (plane_height * inverse_distance * ends - NoV * distance) * inversesqrt(squared_distance + ends * ends);

        // A surface far in front hides the line and says nothing about it, unless it slopes back to the point, as a
        // wall does at a grazing angle.
        float next_depth = texelFetch(rf_view_depth, ivec2(rf_clamp_to_view(sample_pixel + offset)), 0).r;
        float extrapolated_z = (point.z - rf_extrapolate_depth(occluder.z, next_depth)) * inverse_radius;
        float weight = clamp(2.2 - 2.0 * min(z, max(extrapolated_z, 0.3 * z)), 0.0, 1.0);
        sum += vec2(integrals.y - integrals.x, 1.0) * weight;
        direction = rotation * direction;
        fraction += radius_step;
    } while (fraction < 1.0 && is_needed); // llvmpipe runs both sides of a branch, but leaves a loop
    return 2.0 * sum.x / max(sum.y, min_weight_sum);
}

void main() {
    vec2 pixel = rf_clamp_to_view(round(floor(gl_FragCoord.xy) / rf_occlusion_texels_per_pixel));
    vec3 point = rf_fetch_point(pixel);
    float pixel_size = rf_camera_rays.y * rf_get_clip_w(point.z);
    vec4 right = rf_compute_tangent(pixel, point, vec2(1.0, 0.0), pixel_size), up = rf_compute_tangent(pixel, point, vec2(0.0, 1.0), pixel_size);
    // At a silhouette the depths give no normal, so the blur fills in the texel from its neighbors.
    bool has_normal = max(right.w, up.w) < 0.5 * pixel_size && point.z != RF_SKY_DEPTH;
    float occlusion = rf_compute_occlusion(pixel, point, normalize(cross(up.xyz / pixel_size, right.xyz / pixel_size)), has_normal);
    rf_frag_color = vec4(rf_pack_occlusion(point.z, has_normal ? min(occlusion, RF_MAX_OCCLUSION) : RF_UNKNOWN_OCCLUSION));
}

#else
#define rf_is_known(occlusion) step(-0.5 * (RF_MAX_OCCLUSION + RF_UNKNOWN_OCCLUSION), -(occlusion))

// Returns the weighted occlusion of two opposite neighbors, and their weight. They lie on the center's surface if
// their depths are close to its depth, or if the three are in line. Others within the radius are a fallback.
vec2 rf_sum_neighbors(vec2 offset, float depth, float inverse_tolerance) {
    vec4 texels = clamp(gl_FragCoord.xyxy + vec4(offset, -offset), rf_occlusion_rect.xyxy, rf_occlusion_rect.zwzw);
    vec2 a = rf_fetch_occlusion(texels.xy), b = rf_fetch_occlusion(texels.zw), differences = vec2(a.x, b.x) - depth;
    vec2 fallback = 0.2 * max(1.0 - abs(differences) / rf_occlusion_radius, 0.0);
    vec2 weights = clamp(2.0 - min(abs(differences), abs(differences.x + differences.y)) * inverse_tolerance, fallback, vec2(1.0)) * rf_is_known(vec2(a.y, b.y));
    return vec2(dot(weights, vec2(a.y, b.y)), weights.x + weights.y);
}

void main() {
    const float max_slope = 4.0;
    const float min_weight_sum = 1.5; // one texel alone has too few samples to be trusted
    vec2 center = rf_fetch_occlusion(gl_FragCoord.xy);
    float scale = 1.0 / (max_slope * rf_get_occlusion_texel_size(center.x));
    vec2 sum = vec2(center.y, 1.0) * rf_is_known(center.y) + rf_sum_neighbors(vec2(1.0, 0.0), center.x, scale) + rf_sum_neighbors(vec2(0.0, 1.0), center.x, scale) +
               rf_sum_neighbors(vec2(1.0, 1.0), center.x, scale) + rf_sum_neighbors(vec2(1.0, -1.0), center.x, scale);
    rf_frag_color = vec4(rf_pack_occlusion(center.x, sum.x / max(sum.y, min_weight_sum)));
}
#endif
