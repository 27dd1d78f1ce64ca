// The standard material's shading under a world's lights. Positions are relative to the eye.

// The varyings have room for four lights, or for one beside an environment.
#define RF_LIGHTS_AS_VARYINGS (RF_UNIFORMS_AS_VARYINGS && RF_DIRECTIONAL_LIGHT_COUNT + RF_POINT_LIGHT_COUNT <= 4 - 3 * (RF_ENVIRONMENT_MODE != RF_ENVIRONMENT_NONE))
#if RF_LIGHTS_AS_VARYINGS
#define RF_LIGHT_ARRAY(count, name, uniform_name) RF_HOT_UNIFORM(vec4[2 * count], name, uniform_name)
#else
#define RF_LIGHT_ARRAY(count, name, uniform_name) uniform vec4[2 * count] name
#endif

RF_HOT_UNIFORM(vec3[2], rf_ambient, rf_ambient_uniform); // irradiance, and its gradient along the normal's y
#if RF_DIRECTIONAL_LIGHT_COUNT
RF_LIGHT_ARRAY(RF_DIRECTIONAL_LIGHT_COUNT, rf_directional_lights, rf_directional_lights_uniform); // direction; color
#endif
#if RF_POINT_LIGHT_COUNT
RF_LIGHT_ARRAY(RF_POINT_LIGHT_COUNT, rf_point_lights, rf_point_lights_uniform); // position and 1 / range²; color
uniform vec4[RF_POINT_LIGHT_COUNT] rf_spot_cones;
#endif
#if RF_ENVIRONMENT_MODE
RF_HOT_UNIFORM(vec3[9], rf_irradiance_sh, rf_irradiance_sh_uniform); // spherical harmonics, convolved with the cosine lobe
uniform sampler3D rf_environment;                                    // prefiltered octahedral maps, by roughness
uniform sampler2D rf_irradiance_map;

// Returns octahedral map coordinates from 0 to 1, with +Y at the center.
vec2 rf_encode_octahedral(vec3 d) {
    d /= abs(d.x) + abs(d.y) + abs(d.z);
    return 0.5 + 0.5 * (d.y >= 0.0 ? d.xz : (1.0 - abs(d.zx)) * mix(vec2(1.0), vec2(-1.0), lessThan(d.xz, vec2(0.0))));
}

vec3 rf_sample_diffuse_ibl(vec3 normal) {
    vec3 n = rf_to_environment_space(normal);
#if RF_HAS_IRRADIANCE_MAP
    const float size = float(RF_IRRADIANCE_MAP_SIZE);
    return textureLod(rf_irradiance_map, (rf_encode_octahedral(n) * (size - 1.0) + 0.5) / size, 0.0).rgb * rf_environment_rotation.z;
#else
    return max(rf_irradiance_sh[0] + rf_irradiance_sh[1] * n.x + rf_irradiance_sh[2] * n.y + rf_irradiance_sh[3] * n.z + rf_irradiance_sh[4] * (n.x * n.y) +
               rf_irradiance_sh[5] * (n.y * n.z) + rf_irradiance_sh[6] * (n.z * n.x) + rf_irradiance_sh[7] * (n.x * n.x - n.z * n.z) +
               rf_irradiance_sh[8] * (3.0 * n.y * n.y - 1.0), 0.0) * rf_environment_rotation.z;
#endif
}

vec3 rf_sample_specular_ibl(vec3 direction, float roughness) {
    vec3 d = rf_to_environment_space(direction);
    const vec3 size = vec3(RF_ENVIRONMENT_LAYER_COUNT, RF_ENVIRONMENT_MAP_SIZE, RF_ENVIRONMENT_MAP_SIZE); // the outer texels lie on the edges
    vec3 encoded = textureLod(rf_environment, (vec3(roughness, rf_encode_octahedral(d)) * (size - 1.0) + 0.5) / size, 0.0).rgb;
    encoded *= encoded;
    vec3 radiance = encoded / (RF_ENVIRONMENT_ENCODING_SCALE - encoded);
#if RF_ENVIRONMENT_MODE == RF_ENVIRONMENT_SHARP && RF_FRAGMENT
    // The mip level matches the wider of the specular lobe and the pixel's footprint.
    float texel_angle = max(2.0 * roughness * roughness, 0.5 * (length(dFdx(direction)) + length(dFdy(direction))));
    vec3 sharp = rf_sample_panorama(d, texel_angle);
    radiance = mix(sharp, radiance, smoothstep(0.7 * RF_MAX_SHARP_ROUGHNESS, RF_MAX_SHARP_ROUGHNESS, roughness));
#endif
    return radiance * rf_environment_rotation.z;
}
#endif

// The fragment's values of the material features that the program has. maps.glsl, transmission.glsl and
// reflection.glsl set them.
struct RF_Features {
    vec4 specular; // F0 and F90 of the dielectric
    vec4 sheen;    // color and roughness
    float coat, coat_roughness;
    vec3 coat_normal;
    float iridescence, film_ior, film_thickness;
    float anisotropy;
    vec3 anisotropy_direction;
    float transmission;
    vec3 transmitted, transmittance; // the radiance from behind, and the fraction of it that passes
    vec3 reflected, coat_reflected; // from the mirrored view
} rf_features;

#if RF_NEEDS_LIGHTING
// The BRDF's terms that do not depend on the light.
struct RF_Brdf {
    vec3 normal, view;
    float NoV, roughness;
    vec3 diffuse;
    vec2 dielectric_fresnel; // F0 and F90 of the energy that the dielectric's specular lobe removes from the diffuse lobe
    vec3 f0, f90;            // of the whole specular lobe, with multiple scattering
    float sheen_scaling;     // the fraction that passes through the sheen layer
    float coat_scaling;      // the fraction that passes through the clear coat
};

vec3 rf_shade_light(RF_Brdf b, vec3 light_direction, vec3 irradiance, float spread) {
    vec3 half_vector = light_direction + b.view; // at grazing angles, its length is more precise than 1 + LoV
    float NoL = dot(b.normal, light_direction), one_plus_LoV = RF_FILTERS_HIGHLIGHTS ? 0.5 * dot(half_vector, half_vector) : 1.0 + dot(light_direction, b.view);
    float half_scale = inversesqrt(max(2.0 * one_plus_LoV, RF_EPSILON));
    half_vector *= half_scale;
    float NoH = min((NoL + dot(b.normal, b.view)) * half_scale, 1.0), fresnel_weight = rf_schlick_weight(one_plus_LoV * half_scale);
    NoL = max(NoL, 0.0);
#if RF_HAS_FEATURE(RF_FEATURE_ANISOTROPY)
    mat3 tangent_frame = mat3(rf_features.anisotropy_direction, cross(b.normal, rf_features.anisotropy_direction), b.normal);
    float specular_lobe = rf_ggx_anisotropic(b.roughness, rf_features.anisotropy, light_direction * tangent_frame, b.view * tangent_frame, half_vector * tangent_frame);
#else
    float specular_lobe = rf_ggx(b.roughness, b.normal, half_vector, NoL, b.NoV, NoH, one_plus_LoV * half_scale, spread);
#endif
    vec3 color = b.diffuse * (1.0 - mix(b.dielectric_fresnel.x, b.dielectric_fresnel.y, fresnel_weight)) + mix(b.f0, b.f90, fresnel_weight) * specular_lobe;
#if RF_HAS_FEATURE(RF_FEATURE_SHEEN)
    vec4 sheen = rf_features.sheen;
    color *= min(b.sheen_scaling, 1.0 - rf_max3(sheen.rgb) * rf_sheen_albedo(sheen.a, NoL));
    color += sheen.rgb * rf_sheen_charlie(sheen.a, NoL, b.NoV, NoH);
#endif
    color *= NoL * RF_INVERSE_PI;
#if RF_HAS_FEATURE(RF_FEATURE_CLEARCOAT)
    vec2 coat_cosines = vec2(dot(rf_features.coat_normal, light_direction), dot(rf_features.coat_normal, b.view));
    NoH = min((coat_cosines.x + coat_cosines.y) * half_scale, 1.0);
    coat_cosines = max(coat_cosines, 0.0);
    specular_lobe = rf_ggx(max(rf_features.coat_roughness, RF_MIN_ROUGHNESS), rf_features.coat_normal, half_vector, coat_cosines.x, coat_cosines.y, NoH, one_plus_LoV * half_scale, spread);
    color = color * b.coat_scaling + rf_features.coat * mix(RF_DIELECTRIC_F0, 1.0, fresnel_weight) * specular_lobe * coat_cosines.x * RF_INVERSE_PI;
#endif
    return color * irradiance;
}

// Returns a point or spot light's irradiance at `position`, at normal incidence. `position_range`.w is 1 / range², and
// `color`.a is 1 for a cone with a smoothstep edge.
vec3 rf_get_punctual_irradiance(vec4 position_range, vec4 color, bool has_cone, vec4 cone, vec3 position, out vec3 light_direction, out float inverse_distance) {
    vec3 light_vector = position_range.xyz - position;
    float distance_squared = max(dot(light_vector, light_vector), RF_EPSILON), range_ratio_squared = distance_squared * position_range.w;
    inverse_distance = inversesqrt(distance_squared);
    light_direction = light_vector * inverse_distance;
    float cone_factor = has_cone ? clamp(dot(cone, vec4(-light_direction, 1.0)), 0.0, 1.0) : 1.0, window = max(1.0 - range_ratio_squared * range_ratio_squared, 0.0) * cone_factor;
    return color.rgb * (window * window * (1.0 + 2.0 * color.a * (1.0 - cone_factor)) * min(inverse_distance * inverse_distance, 1.0 / (RF_MIN_LIGHT_DISTANCE * RF_MIN_LIGHT_DISTANCE)));
}

bool rf_ignores_shadows = false; // set by a shadow catcher

#if RF_FRAGMENT && RF_SHADOW_COUNT
vec3 rf_mesh_normal; // set by rf_evaluate_surface

vec3 rf_shade_shadowed_light(const int light, RF_Brdf b, vec3 position) {
    vec4 position_range = RF_SHADOW(light, RF_SHADOW_POSITION), color = RF_SHADOW(light, RF_SHADOW_COLOR);
    vec3 light_direction = position_range.xyz, irradiance = color.rgb;
    float inverse_distance = 0.0;
    if (RF_HAS_BIT(RF_PUNCTUAL_SHADOW_MASK, light))
        irradiance = rf_get_punctual_irradiance(position_range, color, true, RF_SHADOW(light, RF_SHADOW_CONE), position, light_direction, inverse_distance);
    return rf_shade_light(b, light_direction, irradiance * (rf_ignores_shadows ? 1.0 : rf_sample_shadow(light, position, rf_mesh_normal, light_direction)), rf_compute_light_spread(position, inverse_distance));
}

// Unrolled, so that each light compiles only the code for its own type.
#define RF_SHADOWED_LIGHT(light) (light < RF_SHADOW_COUNT ? rf_shade_shadowed_light(min(light, RF_SHADOW_COUNT - 1), b, position) : vec3(0.0))
#else
#define RF_SHADOWED_LIGHT(light) vec3(0.0)
#endif

vec3 rf_shade_all_lights(RF_Brdf b, vec3 position) {
    vec3 sum = RF_SHADOWED_LIGHT(0) + RF_SHADOWED_LIGHT(1) + RF_SHADOWED_LIGHT(2) + RF_SHADOWED_LIGHT(3) + RF_SHADOWED_LIGHT(4) + RF_SHADOWED_LIGHT(5) + RF_SHADOWED_LIGHT(6) + RF_SHADOWED_LIGHT(7);
#if RF_DIRECTIONAL_LIGHT_COUNT
    for (int i = 0; i < RF_DIRECTIONAL_LIGHT_COUNT; i++)
        sum += rf_shade_light(b, rf_directional_lights[2 * i].xyz, rf_directional_lights[2 * i + 1].rgb, rf_compute_light_spread(position, 0.0));
#endif
#if RF_POINT_LIGHT_COUNT
    for (int i = 0; i < RF_POINT_LIGHT_COUNT; i++) {
        float inverse_distance;
        vec3 light_direction, irradiance = rf_get_punctual_irradiance(rf_point_lights[2 * i], rf_point_lights[2 * i + 1], RF_HAS_SPOT_LIGHTS == 1, rf_spot_cones[i], position, light_direction, inverse_distance);
        sum += rf_shade_light(b, light_direction, irradiance, rf_compute_light_spread(position, inverse_distance));
    }
#endif
    return sum;
}

// Returns the dominant direction of the specular lobe. Anisotropy bends the normal.
vec3 rf_get_reflection_direction(RF_Brdf b) {
    vec3 normal = b.normal;
#if RF_HAS_FEATURE(RF_FEATURE_ANISOTROPY)
    vec3 bitangent = cross(normal, rf_features.anisotropy_direction), bent_normal = b.view - bitangent * dot(bitangent, b.view);
    float bend_factor = 1.0 - rf_features.anisotropy * (1.0 - b.roughness);
    normal = normalize(mix(bent_normal * inversesqrt(max(dot(bent_normal, bent_normal), RF_EPSILON)), normal, bend_factor * bend_factor * (bend_factor * bend_factor)));
#endif
    return reflect(-b.view, normal);
}

#if RF_HAS_FEATURE(RF_FEATURE_IRIDESCENCE)
// Returns the F0 for which Schlick's approximation equals the thin film's reflectance at NoV.
vec3 rf_get_iridescent_f0(vec3 f0, float NoV) {
    const float max_weight = 0.9999;
    float weight = min(rf_schlick_weight(NoV), max_weight);
    vec3 reflectance = rf_thin_film_reflectance(f0, rf_features.film_ior, rf_features.film_thickness, NoV);
    return mix(f0, clamp((reflectance - weight) / (1.0 - weight), 0.0, 1.0), rf_features.iridescence);
}
#endif

// Returns the total outgoing radiance toward the eye.
vec3 rf_shade_standard(vec3 color, vec3 emissive, vec3 position, vec3 normal, vec3 view, float roughness, float metalness, float occlusion) {
    float NoV = clamp(dot(normal, view), 0.0, 1.0), clamped_roughness = max(roughness, RF_MIN_ROUGHNESS);
    vec4 specular = RF_HAS_FEATURE(RF_FEATURE_SPECULAR) ? rf_features.specular : vec4(vec3(RF_DIELECTRIC_F0), 1.0);
    vec3 metal_f0 = color;
    metalness = RF_HAS_FEATURE(RF_FEATURE_METAL) ? metalness : 0.0;
#if RF_HAS_FEATURE(RF_FEATURE_IRIDESCENCE)
    specular.rgb = rf_get_iridescent_f0(specular.rgb, NoV);
    metal_f0 = rf_get_iridescent_f0(metal_f0, NoV);
#endif
    RF_Brdf b = RF_Brdf(normal, view, NoV, clamped_roughness, color * (1.0 - metalness), vec2(rf_max3(specular.rgb), specular.a),
                        mix(specular.rgb, metal_f0, metalness), vec3(mix(specular.a, 1.0, metalness)), 1.0, 1.0);

    // Under uniform illumination: the fractions that the specular lobe reflects by single and by multiple scattering,
    // and the fraction left for the diffuse lobe.
#if RF_FEATURE_MASK || RF_ENVIRONMENT_MODE || RF_HAS_REFLECTION
    vec2 dfg = rf_dfg(clamped_roughness, NoV);
    float energy_loss = 1.0 - dfg.x - dfg.y;
    vec3 single_scatter = specular.rgb * dfg.x + specular.a * dfg.y, multi_scatter = rf_multi_scatter(specular.rgb, single_scatter, energy_loss);
    float diffuse_weight = 1.0 - rf_max3(single_scatter + multi_scatter);
    vec3 metal_single_scatter = min(metal_f0, 1.0) * dfg.x + dfg.y;
    multi_scatter = mix(multi_scatter, rf_multi_scatter(min(metal_f0, 1.0), metal_single_scatter, energy_loss), metalness);
    single_scatter = mix(single_scatter, metal_single_scatter, metalness);
    vec3 energy_compensation = 1.0 + min(b.f0, 1.0) * (energy_loss / (1.0 - energy_loss));
    b.f0 *= energy_compensation;
    b.f90 *= energy_compensation;
#else
    vec3 single_scatter = vec3(rf_dielectric_albedo(clamped_roughness, NoV)), multi_scatter = vec3(0.0);
    float diffuse_weight = 1.0 - single_scatter.x;
#endif

    vec3 radiance = vec3(0.0), ambient = (rf_ambient[0] + rf_ambient[1] * normal.y) * RF_INVERSE_PI;
#if RF_HAS_FEATURE(RF_FEATURE_TRANSMISSION)
    rf_features.transmittance *= b.diffuse * (rf_features.transmission * diffuse_weight);
    radiance = rf_features.transmitted * rf_features.transmittance;
    b.diffuse *= 1.0 - rf_features.transmission;
#endif
#if RF_HAS_REFLECTION
    radiance += rf_features.reflected * (single_scatter + multi_scatter);
#if RF_ENVIRONMENT_MODE
    ambient += rf_sample_diffuse_ibl(normal);
#endif
#elif RF_ENVIRONMENT_MODE
    vec3 diffuse_radiance = rf_sample_diffuse_ibl(normal);
    vec3 specular_radiance = RF_ENVIRONMENT_MODE == RF_ENVIRONMENT_DIFFUSE ? diffuse_radiance : rf_sample_specular_ibl(rf_get_reflection_direction(b), roughness);
    radiance += (specular_radiance * single_scatter + diffuse_radiance * multi_scatter) * occlusion;
    ambient += diffuse_radiance;
#endif
    radiance += b.diffuse * ambient * (diffuse_weight * occlusion);
#if RF_HAS_FEATURE(RF_FEATURE_SHEEN)
    vec3 sheen = rf_features.sheen.rgb * rf_sheen_albedo(rf_features.sheen.a, NoV);
    b.sheen_scaling = 1.0 - rf_max3(sheen);
    radiance = radiance * b.sheen_scaling + sheen * ambient * occlusion;
#endif
    radiance += emissive;
#if RF_HAS_FEATURE(RF_FEATURE_CLEARCOAT)
    float coat_NoV = clamp(dot(rf_features.coat_normal, view), 0.0, 1.0);
    float coat_reflectance = rf_features.coat * dot(rf_dfg(rf_features.coat_roughness, coat_NoV), vec2(RF_DIELECTRIC_F0, 1.0));
    b.coat_scaling = 1.0 - coat_reflectance;
    radiance *= b.coat_scaling;
#if RF_HAS_REFLECTION
    radiance += rf_features.coat_reflected * coat_reflectance;
#elif RF_ENVIRONMENT_MODE
    radiance += rf_sample_specular_ibl(reflect(-view, rf_features.coat_normal), rf_features.coat_roughness) * (coat_reflectance * occlusion);
#endif
#endif
    return radiance + rf_shade_all_lights(b, position);
}
#endif
