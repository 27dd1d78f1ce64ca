// Transmission: the scene behind a surface, refracted, blurred and absorbed.
#if RF_HAS_FEATURE(RF_FEATURE_TRANSMISSION)
uniform vec4 rf_transmission; // strength, thickness, ior and dispersion
uniform vec4 rf_absorption;   // log2 of the transmittance at that thickness; the maximum refraction offset in pixels
uniform mat4 rf_refraction_view_projection;

float rf_transmitted_alpha; // of the last lookup

// Samples the view behind the surface, blurred by `roughness`. An IOR near 1 refracts and blurs nothing.
vec3 rf_sample_rough_transmission(vec2 screen, float roughness, float ior) {
    float blur = (pow(RF_GLASS_BLUR_RANGE, roughness * min(2.0 * ior - 2.0, 1.0)) - 1.0) / (RF_GLASS_BLUR_RANGE - 1.0);
    if (!RF_HAS_BIT(RF_INPUT_MASK, RF_INPUT_VIEW))
        return rf_fog.rgb;
    vec4 texel = rf_check_finite(RF_ROUGH_TRANSMISSION == 1 ? rf_sample_view_blurred(screen, blur) : textureLod(rf_view, screen, 0.0));
    rf_transmitted_alpha = texel.a;
    return rf_decode_view_texel(texel);
}

vec2 rf_project_to_view(vec3 point) {
    vec4 clip = rf_refraction_view_projection * vec4(point, 1.0);
    return 0.5 + 0.5 * clip.xy / max(clip.w, RF_EPSILON);
}

#if RF_HAS_SPHERE_VIEW
// A glass sphere has its own view, whose camera is at its far side. The refracted ray exits near there, and is marched
// until it passes behind that view's depth image: in steps of inverse depth, then by bisection of the last step.
vec3 rf_sample_refraction(vec3 normal, vec3 view, float roughness, float thickness, float ior) {
    const int step_count = 8, bisection_count = 4;
    const float min_distance = 0.15, max_depth_ratio = 1.05, inset_pixels = 3.0; // in radii; a ratio; in pixels
    vec3 refracted = refract(-view, normal, 1.0 / ior), exit_normal = reflect(normal, refracted), ray = reflect(view, refracted);
    vec3 forward = vec3(rf_refraction_view_projection[0].w, rf_refraction_view_projection[1].w, rf_refraction_view_projection[2].w);
    vec3 origin = (exit_normal - RF_SPHERE_VIEW_OFFSET * normalize(rf_get_ray_direction(rf_sphere.xyz))) * rf_sphere.w;
    float t_front = 1.0, t_behind = 0.0, hit_depth_ratio = 0.0;
    vec2 end_uv = clamp(rf_project_to_view(ray), rf_sample_bounds.xy, rf_sample_bounds.zw), hit_uv = end_uv;
    for (int i = 0; i < step_count + bisection_count; i++) {
        float t = max(0.5 * (t_front + t_behind), t_front - 1.0 / float(step_count));
        vec3 point = origin + ray * (min_distance * rf_sphere.w / (t * t));
        vec2 screen = clamp(rf_project_to_view(point), rf_sample_bounds.xy, rf_sample_bounds.zw);
        float depth_ratio = dot(forward, point) / texelFetch(rf_view_depth, ivec2(screen * frame_size), 0).r;
        bool hit = depth_ratio >= 1.0;
        hit_depth_ratio = hit ? depth_ratio : hit_depth_ratio;
        hit_uv = hit ? screen : hit_uv;
        t_behind = hit ? t : t_behind;
        t_front = hit ? t_front : t;
    }
    // A ray that passed behind an object stops on its silhouette, and takes its color from a few pixels inside.
    return rf_sample_rough_transmission(hit_depth_ratio > max_depth_ratio ? mix(hit_uv, end_uv, inset_pixels / max(length((end_uv - hit_uv) * frame_size), inset_pixels)) : hit_uv, roughness, ior);
}
#else
// Screen-space refraction: samples the view where the refracted ray exits after `thickness`.
vec3 rf_sample_refraction(vec3 normal, vec3 view, float roughness, float thickness, float ior) {
    vec2 shift = rf_project_to_view(rf_position + thickness * refract(-view, normal, 1.0 / ior)) * frame_size - rf_frag_coord.xy;
    return rf_sample_rough_transmission((rf_frag_coord.xy + clamp(shift, -rf_absorption.w, rf_absorption.w)) / frame_size, roughness, ior);
}
#endif

void rf_evaluate_transmission(vec3 normal, vec3 view, float roughness) {
    float ior = rf_transmission.z, thickness_factor = RF_HAS_SPHERE_VIEW == 1 ? -dot(normal, refract(-view, normal, 1.0 / ior)) : RF_TEXEL(RF_MAP_THICKNESS).g;
    float thickness = rf_transmission.y * thickness_factor;
    vec3 radiance = rf_sample_refraction(normal, view, roughness, thickness, ior);
#if RF_HAS_FEATURE(RF_FEATURE_DISPERSION)
    // Dispersion is 20 / the Abbe number, which is (ior - 1) / (the IOR of blue - the IOR of red).
    float ior_spread = (ior - 1.0) * rf_transmission.w / 40.0;
    radiance.r = rf_sample_refraction(normal, view, roughness, thickness, max(ior - ior_spread, 1.0)).r;
    radiance.b = rf_sample_refraction(normal, view, roughness, thickness, ior + ior_spread).b;
#endif
    rf_features.transmission = rf_transmission.x * RF_TEXEL(RF_MAP_TRANSMISSION).r;
    rf_features.transmitted = radiance;
    rf_features.transmittance = exp2(rf_absorption.rgb * thickness_factor);
}

// Returns the alpha of shaded glass over a transparent background. One alpha cannot filter by channel, so the rest of
// the transmittance is added to `radiance`, which makes the tint right over white.
float rf_transmit_background(inout vec3 radiance) {
    vec3 transmittance = clamp(rf_features.transmittance * (1.0 - rf_transmitted_alpha), 0.0, 1.0);
    float neutral = rf_min3(transmittance);
    radiance += transmittance - neutral;
    return 1.0 - neutral;
}
#endif
