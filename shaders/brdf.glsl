// The BRDF terms of glTF's material and its extensions. Lobes are multiplied by π. NoV, NoL and NoH are the cosines
// between the normal and the view, light and half vectors.
#define RF_HAS_FEATURE(feature) (RF_FRAGMENT == 1 && RF_HAS_BIT(RF_FEATURE_MASK, feature))
#define RF_FILTERS_HIGHLIGHTS (RF_FILTERS_SPECULAR + RF_FILTERS_FLAT_SPECULAR > 0)

const float RF_PI = 3.14159265, RF_INVERSE_PI = 0.31830989;
// Lower bounds for denominators.
const float RF_EPSILON = 1e-8, RF_MIN_VISIBILITY_DENOMINATOR = 1e-6;

// How much the mesh's normal, and the normal map, vary over this pixel. rf_evaluate_surface sets them.
float rf_normal_variance = 0.0, rf_normal_map_variance = 0.0;

#if RF_NEEDS_LIGHTING
// The weight of F90 in Schlick's Fresnel approximation.
float rf_schlick_weight(float cosine) {
    float grazing = 1.0 - cosine;
    return grazing * grazing * (grazing * grazing) * grazing;
}

// The GGX distribution times the height-correlated Smith visibility term. `spread` is the angle by which a pixel varies
// the light's direction from the mirrored view direction, on a flat surface.
float rf_ggx(float roughness, vec3 normal, vec3 half_vector, float NoL, float NoV, float NoH, float VoH, float spread) {
    float alpha2 = roughness * roughness * roughness * roughness, VoH2 = min(VoH * VoH, 1.0);
    alpha2 = RF_HAS_BIT(RF_MAP_MASK, RF_MAP_NORMAL) ? max(alpha2, rf_normal_map_variance) : alpha2;
#if RF_FILTERS_HIGHLIGHTS
    // The rounding error of 1 - NoH² would be comparable to the α² of a smooth surface.
    float chord2 = dot(normal - half_vector, normal - half_vector), sine2 = chord2 * (1.0 - 0.25 * chord2);
#endif
#if RF_FILTERS_SPECULAR
    // Projected along the view direction, a curved surface's normal is nearly linear in screen space, even at the
    // silhouette. There the lobe is α wide, and α VoH radially. It is widened to the pixel's footprint on each axis,
    // which keeps its energy. `weight` is 0 for a lobe that is wide enough, and 1 for one that is too narrow on both.
    const float min_variance = 1e-12, min_cosine_ratio = 0.25;
    float variance = max(min(rf_normal_variance, RF_MAX_NORMAL_VARIANCE - alpha2), min_variance);
    float weight = clamp((variance - alpha2 * VoH2) / (variance * max(1.0 - VoH2, RF_MIN_VISIBILITY_DENOMINATOR)), 0.0, 1.0);
    float width2 = max(alpha2, variance), projected_distance2 = max(chord2 - (NoV - VoH) * (NoV - VoH), 0.0);
    float d_denominator = width2 + mix(sine2 * (1.0 - width2), projected_distance2, weight);
    // The cosines are those at the lobe's peak, also the NoL by which the caller multiplies.
    float filtered_NoL = mix(NoL, VoH, weight), caller_NoL = max(NoL, min_cosine_ratio * filtered_NoL);
    float d_numerator = width2 * sqrt(mix(1.0, VoH2, weight)) * filtered_NoL;
    NoL = filtered_NoL;
    NoV = mix(NoV, VoH, weight);
#elif RF_FILTERS_FLAT_SPECULAR
    // A pixel turns the half vector by spread / 2 in the plane of incidence, and by 1 / VoH times that across it. The
    // lobe becomes an anisotropic one of at least these widths, which keeps its energy.
    const float caller_NoL = 1.0;
    float variance = 0.5 * RF_NORMAL_VARIANCE_SCALE * spread * spread;
    vec2 widths2 = max(min(vec2(variance, variance / max(VoH2, RF_EPSILON)), RF_MAX_NORMAL_VARIANCE), alpha2);
    float in_plane2 = min(0.25 * (NoV - NoL) * (NoV - NoL) / max(1.0 - VoH2, RF_MIN_VISIBILITY_DENOMINATOR), sine2);
    float d_denominator = 1.0 - sine2 + dot(vec2(in_plane2, sine2 - in_plane2) / widths2, vec2(1.0));
    float d_numerator = inversesqrt(widths2.x * widths2.y);
#else
    const float caller_NoL = 1.0;
    float d_numerator = alpha2, d_denominator = NoH * NoH * (alpha2 - 1.0) + 1.0;
#endif
    float v_denominator = NoL * sqrt(alpha2 + (1.0 - alpha2) * NoV * NoV) + NoV * sqrt(alpha2 + (1.0 - alpha2) * NoL * NoL);
    return 0.5 * d_numerator / (d_denominator * d_denominator * max(v_denominator * caller_NoL, RF_MIN_VISIBILITY_DENOMINATOR));
}

// Returns the `spread` of rf_ggx at an eye-relative position. `inverse_distance` is 0 for a directional light.
float rf_compute_light_spread(vec3 position, float inverse_distance) {
    float pixel_size = 2.0 / abs(projection_matrix[1].y * frame_size.y); // at a depth of 1
#if RF_ORTHOGRAPHIC
    return pixel_size / length(rf_depth_axis) * inverse_distance;
#else
    return pixel_size * (1.0 + length(position) * inverse_distance);
#endif
}

// The split-sum DFG terms: under uniform illumination the GGX lobe reflects F0 × x + F90 × y. A least-squares fit to
// the integral, accurate to 0.025 up to 81°.
vec2 rf_dfg(float roughness, float NoV) {
    const mat4 loss = mat4(0.8529, -6.3016, 11.1241, -5.4884, -1.9809, 26.741, -55.6594, 29.0773,
                           1.2711, -30.6087, 76.596, -42.3364, -0.0152, 11.5887, -33.5149, 19.3524);
    float alpha = roughness * roughness, grazing2 = (1.0 - NoV) * (1.0 - NoV);
    vec4 cubic = loss * vec4(roughness, alpha, alpha * roughness, alpha * alpha);
    float albedo = min(1.0 - (cubic.x + NoV * (cubic.y + NoV * (cubic.z + NoV * cubic.w))), 1.0);
    float bias = (rf_schlick_weight(NoV) + 0.5654 * alpha * grazing2) / (1.0 + alpha * (9.9891 * grazing2 * grazing2 + 35.2268 * alpha));
    return vec2(max(albedo - bias, 0.0), min(bias, albedo));
}

// A cheaper approximation for a plain dielectric without an environment map. After Karis, "Physically Based Shading on
// Mobile" (2014).
float rf_dielectric_albedo(float roughness, float NoV) {
    vec4 r = roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    float grazing = 1.0 - NoV;
    grazing *= grazing;
    grazing *= grazing;
    vec2 dfg = vec2(-1.04, 1.04) * (min(r.x * r.x, grazing * grazing) * r.x + r.y) + r.zw;
    return RF_DIELECTRIC_F0 * dfg.x + dfg.y;
}

// Returns the energy reflected by multiple scattering. After Fdez-Agüera, "A Multiple-Scattering Microfacet Model for
// Real-Time Image-Based Lighting" (2019).
vec3 rf_multi_scatter(vec3 f0, vec3 single_scatter, float energy_loss) {
    vec3 rescattered = energy_loss * mix(f0, vec3(1.0), 1.0 / 21.0); // the average Fresnel term
    return single_scatter * rescattered / (1.0 - rescattered);
}

#if RF_HAS_FEATURE(RF_FEATURE_ANISOTROPY)
// The light, view and half vectors are in the basis (anisotropy direction, bitangent, normal).
float rf_ggx_anisotropic(float roughness, float anisotropy, vec3 l, vec3 v, vec3 h) {
    vec3 alphas = vec3(mix(roughness * roughness, 1.0, anisotropy * anisotropy), roughness * roughness, 1.0);
    alphas = max(alphas, sqrt(max(min(rf_normal_variance, RF_MAX_NORMAL_VARIANCE - alphas.y * alphas.y), rf_normal_map_variance)));
    float d_denominator = dot(h / alphas, h / alphas);
    float v_denominator = max(l.z, 0.0) * length(v * alphas) + max(v.z, 0.0) * length(l * alphas);
    return 0.5 / max(alphas.x * alphas.y * d_denominator * d_denominator * v_denominator, RF_EPSILON);
}
#endif

#if RF_HAS_FEATURE(RF_FEATURE_SHEEN)
// Estevez and Kulla's "Charlie" distribution times Ashikhmin's visibility term.
float rf_sheen_charlie(float roughness, float NoL, float NoV, float NoH) {
    float inverse_alpha = 1.0 / (roughness * roughness), visibility = 1.0 / max(4.0 * (NoL + NoV - NoL * NoV), 1.0);
    return (1.0 + 0.5 * inverse_alpha) * pow(max(1.0 - NoH * NoH, RF_EPSILON), 0.5 * inverse_alpha) * visibility;
}

// The directional albedo of the sheen lobe: a least-squares fit to its integral.
float rf_sheen_albedo(float roughness, float cosine) {
    float ratio = cosine / roughness;
    return min(1.2756 * exp2(-1.2094 * roughness - 1.1212 * (cosine + ratio) - 0.0438 * ratio * ratio * ratio * ratio), 1.0);
}
#endif

#if RF_HAS_FEATURE(RF_FEATURE_IRIDESCENCE)
// Returns the interference color for an optical path difference in micrometers: the Fourier transform of the XYZ
// sensitivities, fitted as Gaussians (two for X). After Belcour and Barla, "A Practical Extension to Microfacet Theory
// for the Modeling of Varying Iridescence" (2017).
vec3 rf_eval_sensitivity(float path_difference, vec3 phase_shift) {
    const vec4 weights = vec4(0.84659, 1.00022, 1.00112, 0.15387), frequencies = vec4(1.6810, 1.7953, 2.2084, 2.2399);
    const vec4 variances = vec4(0.0043278, 0.0093046, 0.0066121, 0.0045282);
    const mat3 xyz_to_rgb = mat3(3.2404542, -0.9692660, 0.0556434, -1.5371385, 1.8760108, -0.2040259, -0.4985314, 0.0415560, 1.0572252);
    float phase = 2.0 * RF_PI * path_difference;
    vec4 terms = weights * cos(frequencies * phase + phase_shift.xyzx) * exp(-phase * phase * variances);
    return xyz_to_rgb * vec3(terms.x + terms.w, terms.yz);
}

// Returns the reflectance of a base layer with `f0` under a thin film. Media 1, 2 and 3 are air, film and base.
vec3 rf_thin_film_reflectance(vec3 f0, float ior, float thickness_nm, float NoV) {
    const float max_reflectance = 0.9999;
    ior = mix(1.0, ior, smoothstep(0.0, 0.03, thickness_nm)); // a film of zero thickness has no interface
    float cos_theta2 = sqrt(max(1.0 - (1.0 - NoV * NoV) / (ior * ior), 0.0));
    vec3 sqrt_f0 = sqrt(clamp(f0, 0.0, max_reflectance)), base_ior = (1.0 + sqrt_f0) / (1.0 - sqrt_f0), amplitude23 = (base_ior - ior) / (base_ior + ior);
    float amplitude12 = (ior - 1.0) / (ior + 1.0), r12 = mix(amplitude12 * amplitude12, 1.0, rf_schlick_weight(NoV)), t121 = 1.0 - r12;
    vec3 r23 = mix(amplitude23 * amplitude23, vec3(1.0), rf_schlick_weight(cos_theta2)), r123 = clamp(r12 * r23, 0.0, max_reflectance);
    vec3 rs = t121 * t121 * r23 / (1.0 - r123), phase_shift = RF_PI * step(0.0, amplitude23);
    float path_difference = 2e-3 * ior * thickness_nm * cos_theta2;
    vec3 interference = sqrt(r123) * rf_eval_sensitivity(path_difference, phase_shift) + r123 * rf_eval_sensitivity(2.0 * path_difference, 2.0 * phase_shift);
    return max(r12 + rs + 2.0 * (rs - t121) * interference, 0.0);
}
#endif
#endif
