// Declarations shared by a surface's vertex and fragment stages.
RF_INSTANCE_UNIFORM(vec4, rf_color, rf_color_uniform);
RF_HOT_UNIFORM(vec4, rf_material, rf_material_uniform);           // roughness, metalness, alpha cutoff, normal scale
RF_HOT_UNIFORM(vec4, rf_emissive, rf_emissive_uniform);           // and occlusion strength
RF_INSTANCE_UNIFORM(vec4, rf_sphere, rf_sphere_uniform);          // center and radius
RF_HOT_UNIFORM(vec4, rf_sample_bounds, rf_sample_bounds_uniform); // left, bottom, right, top
RF_HOT_UNIFORM(vec2, rf_sample_radius, rf_sample_radius_uniform); // as a fraction of the frame; the minimum depth that a lookup returns
#if RF_FALLOFF == RF_FALLOFF_GLOW
RF_HOT_UNIFORM(vec3, rf_falloff, rf_falloff_uniform); // the weights of u² and u⁴; 1 to cube the result
#endif

// The linker removes the varyings that a variant does not read.
RF_VARYING vec3 rf_position, rf_normal; // the position is relative to the eye
RF_VARYING vec2 rf_uv, rf_second_uv;
RF_VARYING vec4 rf_vertex_color, rf_tangent;
#if RF_DETECTS_NAN
RF_VARYING float rf_vertex_nan;
#endif

#if RF_FRAGMENT && RF_FRAGMENT_LIST
vec4 rf_uv_gradients, rf_second_uv_gradients, rf_depth_gradients;

void rf_load_surface() {
    rf_load_fragment();
    uvec4 normal = rf_fetch_bits(RF_FRAGMENT_NORMAL);
    rf_words[1] = normal.w;
    rf_position = rf_view_rays[0].xyz * rf_frag_coord.x + rf_view_rays[1].xyz * rf_frag_coord.y + rf_view_rays[2].xyz;
#if RF_ORTHOGRAPHIC
    rf_position += rf_depth_axis * (rf_view_depth_meters / dot(rf_depth_axis, rf_depth_axis));
#else
    rf_position *= rf_view_depth_meters;
#endif
    rf_normal = uintBitsToFloat(normal.xyz);
    rf_uv = RF_LISTS_UV == 1 ? uintBitsToFloat(uvec2(rf_words[0], rf_words[1])) : vec2(0.0);
    rf_vertex_color = rf_fetch_attribute(RF_FRAGMENT_COLOR) * rf_color;
    rf_tangent = rf_fetch_attribute(RF_FRAGMENT_TANGENT);
    rf_second_uv = rf_fetch_attribute(RF_FRAGMENT_SECOND_UV).zw;
    rf_uv_gradients = rf_fetch_attribute(RF_FRAGMENT_UV_GRADIENTS);
    rf_second_uv_gradients = rf_fetch_attribute(RF_FRAGMENT_SECOND_UV_GRADIENTS);
    rf_depth_gradients = rf_fetch_attribute(RF_FRAGMENT_DEPTH_GRADIENTS);
    rf_fetch_words();
#if RF_DETECTS_NAN
    rf_vertex_nan = 0.0;
#endif
}
#else
#define rf_load_surface()
#endif

vec4 rf_get_surface_fog(vec3 position) {
    return RF_HAS_FOG == 1 ? rf_integrate_fog(position, true) : vec4(0.0, 0.0, 0.0, 1.0);
}

vec3 rf_apply_fog(vec3 radiance, vec3 position) {
    vec4 scattering = rf_get_surface_fog(position);
    return radiance * scattering.a + scattering.rgb;
}

// Shades with the built-in material.
vec3 rf_shade_builtin(vec3 color, vec3 emissive, vec3 position, vec3 normal, vec3 view, float roughness, float metalness, float occlusion) {
#if RF_LIT && RF_FRAGMENT
    return rf_shade_standard(color, emissive, position, normal, view, roughness, metalness, occlusion);
#else
    return color + emissive;
#endif
}
