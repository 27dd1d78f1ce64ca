// Copies the uniforms that RF_HOT_UNIFORM declares to their varyings; see common.glsl.
void rf_forward_uniforms() {
#if RF_UNIFORMS_AS_VARYINGS
    scene_time = scene_time_uniform;
    frame_size = frame_size_uniform;
    rf_first_row = rf_first_row_uniform;
    view_matrix = view_matrix_uniform;
    rf_fog = rf_fog_uniform;
    rf_ambient = rf_ambient_uniform;
    rf_color = rf_color_uniform;
    rf_material = rf_material_uniform;
    rf_emissive = rf_emissive_uniform;
    rf_sphere = rf_sphere_uniform;
    rf_sample_bounds = rf_sample_bounds_uniform;
    rf_sample_radius = rf_sample_radius_uniform;
#endif
#if RF_UNIFORMS_AS_VARYINGS && RF_FALLOFF == RF_FALLOFF_GLOW
    rf_falloff = rf_falloff_uniform;
#endif
#if RF_LIGHTS_AS_VARYINGS && RF_DIRECTIONAL_LIGHT_COUNT
    rf_directional_lights = rf_directional_lights_uniform;
#endif
#if RF_LIGHTS_AS_VARYINGS && RF_POINT_LIGHT_COUNT
    rf_point_lights = rf_point_lights_uniform;
#endif
#if RF_UNIFORMS_AS_VARYINGS && RF_SHADOW_COUNT
    rf_shadow_offset = rf_shadow_offset_uniform;
#endif
#if RF_UNIFORMS_AS_VARYINGS && RF_SHADOW_COUNT == 1
    rf_shadows = rf_shadows_uniform;
#endif
#if RF_UNIFORMS_AS_VARYINGS && RF_ENVIRONMENT_MODE
    rf_irradiance_sh = rf_irradiance_sh_uniform;
    rf_environment_rotation = rf_environment_rotation_uniform;
#endif
}
