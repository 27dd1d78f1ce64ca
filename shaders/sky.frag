layout(location = 0) out vec4 rf_frag_color;

uniform samplerCube rf_sky;

#if RF_HAS_CUSTOM_SHADER
void rf_start();
vec3 sky(vec3 direction);
#endif

void main() {
#if RF_FRAGMENT_LIST
    rf_load_fragment();
    rf_direction = (rf_inverse_view_projection * vec4(2.0 * rf_frag_coord.xy / frame_size - 1.0, 0.0, 1.0)).xyz;
#endif
#if RF_SKY_KIND == RF_SKY_SHADER
    rf_start();
    vec3 radiance = rf_check_finite(vec4(sky(normalize(rf_get_ray_direction(rf_direction))), 1.0)).rgb;
    rf_check_loop_limit();
#elif RF_SKY_KIND == RF_SKY_PANORAMA
    vec3 direction = normalize(rf_get_ray_direction(rf_direction));
    vec3 radiance = rf_sample_panorama(rf_to_environment_space(direction), length(dFdy(direction))) * rf_environment_rotation.z;
#elif RF_SKY_KIND == RF_SKY_CUBE
    vec3 radiance = from_srgb(textureLod(rf_sky, rf_get_ray_direction(rf_direction) * vec3(-1.0, 1.0, 1.0), 0.0).rgb);
#else
    vec3 radiance = rf_evaluate_gradient(rf_frag_coord.y);
#endif
#if RF_FOG_SEGMENT_COUNT
#if RF_ORTHOGRAPHIC
    vec4 scattering = rf_integrate_parallel_fog(rf_direction, RF_SKY_DEPTH, false);
#else
    vec4 scattering = rf_integrate_fog(rf_direction * RF_SKY_DEPTH, false);
#endif
    radiance = radiance * scattering.a + scattering.rgb;
#endif
    rf_frag_color = rf_mark_nan(vec4(rf_encode_output(radiance), 1.0));
    rf_end_fragment();
}
