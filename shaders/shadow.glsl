// Virtual shadow maps: the depth that a caster writes, and a light's visibility at a point. See shadow/plan.h.
#if RF_FRAGMENT && RF_FORMAT == RF_FORMAT_SHADOW
// struct shadow_bias in pass/pass.h: the filter's width in texels, then a texel's size in depth units as a factor of
// the depth and as a constant.
uniform vec3 rf_depth_bias;
uniform int rf_caster_kind;

// Slope-scaled depth bias. A face turned away from the light is never lit, so it needs no bias, and it closes the gap
// that biased faces would leave.
float rf_compute_caster_depth() {
    const float max_slope = 12.0, relative_error = 1e-6;
    float depth = gl_FragCoord.z, texel_size = rf_depth_bias.y * depth + rf_depth_bias.z;
    float slope = abs(dFdx(depth)) + abs(dFdy(depth)) + 0.5 * rf_depth_bias.y * depth; // a punctual light's rays diverge too
    float bias = rf_depth_bias.x * min(slope, max_slope * texel_size) + 0.5 * texel_size + relative_error * depth;
    int kind = rf_caster_kind;
    return kind == RF_CASTER_APERTURE ? 0.0 : (gl_FrontFacing ? kind != RF_CASTER_SHELL : kind == RF_CASTER_TWO_SIDED) ? max(depth - bias, 0.0) : depth;
}
#endif

#if RF_SHADOW_COUNT
RF_INSTANCE_UNIFORM(vec2, rf_shadow_offset, rf_shadow_offset_uniform); // along the normal: for rounding error, and for the mesh's chord error

// For each light, the SHADOW_VECTORS of pass/shadow_passes.h.
#if RF_SHADOW_COUNT == 1 // Mesa's 32 varyings have no room for more
RF_HOT_UNIFORM(vec4[RF_SHADOW_VECTOR_COUNT], rf_shadows, rf_shadows_uniform);
#else
uniform vec4 rf_shadows[RF_SHADOW_COUNT * RF_SHADOW_VECTOR_COUNT];
#endif
#endif

#define RF_SHADOW(light, vector) rf_shadows[(light) * RF_SHADOW_VECTOR_COUNT + (vector)]

#if RF_LISTS_SHADOWS
#define rf_sample_shadow(light, position, normal, light_direction) uintBitsToFloat(rf_words[RF_FIRST_SHADOW_WORD + (light)])
#elif RF_FRAGMENT && RF_SHADOW_COUNT
// visibility/shadow_filter.c must agree with the rest of this file.
uniform highp sampler2DArrayShadow rf_shadow_pages;
uniform sampler2D rf_shadow_table;
uniform vec4 rf_cut_plane; // of an object that passes through a portal

// PCF with a bell-shaped kernel, `width` texels wide, over the 16 texels that four bilinear comparisons read.
float rf_sample_shadow_pcf(vec2 texel, float width, float layer, float reference) {
    vec2 corner = floor(texel - 0.5), t = (corner - texel) / width + 0.5;
    vec2 cdf0 = smoothstep(0.0, 1.0, t), cdf1 = smoothstep(0.0, 1.0, t + 1.0 / width), cdf2 = smoothstep(0.0, 1.0, t + 2.0 / width);
    vec2 low = (corner + 0.5 - cdf0 / max(cdf1, RF_EPSILON)) / float(RF_SHADOW_PAGE_SIZE);
    vec2 high = (corner + 1.5 + (1.0 - cdf2) / max(1.0 - cdf1, RF_EPSILON)) / float(RF_SHADOW_PAGE_SIZE);
    return mix(mix(texture(rf_shadow_pages, vec4(high, layer, reference)), texture(rf_shadow_pages, vec4(low.x, high.y, layer, reference)), cdf1.x),
               mix(texture(rf_shadow_pages, vec4(high.x, low.y, layer, reference)), texture(rf_shadow_pages, vec4(low, layer, reference)), cdf1.x), cdf1.y);
}

// Returns the light's visibility, from 0 in full shadow to 1. `normal` is the mesh's, without a normal map.
float rf_sample_shadow(const int light, vec3 position, vec3 normal, vec3 light_direction) {
    const int inner_size = RF_SHADOW_PAGE_SIZE - 2 * RF_SHADOW_PAGE_BORDER, mantissa_bits = 23, exponent_bias = 127;
    const float max_reference = 0.9999; // a stored depth of 1 blocks all light
    bool is_punctual = RF_HAS_BIT(RF_PUNCTUAL_SHADOW_MASK, light), is_soft = RF_HAS_BIT(RF_SOFT_SHADOW_MASK, light), is_through_portal = RF_HAS_BIT(RF_PORTAL_SHADOW_MASK, light);
    vec4 levels = RF_SHADOW(light, RF_SHADOW_LEVELS), light_position = RF_SHADOW(light, RF_SHADOW_POSITION);
    ivec4 table = ivec4(RF_SHADOW(light, RF_SHADOW_TABLE));
    float depth = rf_clip_w, distance = is_punctual ? rf_max3(abs(position - light_position.xyz)) : 1.0;
    float max_texel_size = RF_ORTHOGRAPHIC == 1 ? levels.x / distance : levels.x * (is_punctual ? depth / max(levels.y, depth) : depth);
    max_texel_size = is_soft ? max(max_texel_size, levels.z * RF_SHADOW_SOFT_TEXEL_SIZE / distance) : max_texel_size;
    int level = (floatBitsToInt(max_texel_size / levels.w) >> mantissa_bits) - exponent_bias;
    level = is_punctual ? min(level, RF_SHADOW_PUNCTUAL_MAX_LEVEL) : level;
    float level_scale = intBitsToFloat((exponent_bias - level) << mantissa_bits), texel_size = levels.w * distance / level_scale;

    // At a grazing angle, a pixel's center lies far beyond its visible samples, perhaps behind a wall. So the lookup
    // moves toward the eye by as much of that distance as a thin wall does not hide, within the marked pages' margin.
    // The filter's taps reach a texel into the wall already.
    const float max_retreat_texels = 5.0, thin_wall_meters = 0.04;
    vec3 ray = normalize(rf_get_ray_direction(position));
    float NoV = max(abs(dot(normal, ray)), RF_EPSILON), tangent = 1.0 / NoV - NoV; // accurate at grazing angles
    position -= ray * clamp(RF_SHADOW(light, RF_SHADOW_EYE).z * depth * tangent - max(thin_wall_meters - texel_size, 0.0), 0.0, max_retreat_texels * texel_size);
#if RF_IS_CUT
    // The portal casts a shadow, so the filter must not reach beyond its plane. The lookup slides along the surface.
    const float min_slide_squared = 0.5;
    vec3 slide = rf_cut_plane.xyz - normal * dot(normal, rf_cut_plane.xyz);
    float clearance = (is_soft ? 1.5 * RF_SHADOW_SOFT_RADIUS_TEXELS : 1.5) * texel_size;
    position += slide * (max(clearance - dot(rf_cut_plane, vec4(position, 1.0)), 0.0) / max(dot(slide, slide), min_slide_squared));
#endif

    float NoL = dot(normal, light_direction);
    vec2 normal_offset = rf_shadow_offset;
    // The lookup moves sideways by about the filter's radius, toward where the surface slopes away from the light. So
    // the surface cannot shadow itself, while a thin wall that meets it still does.
    const float min_sine_squared = 0.01;
    vec3 lateral = (normal - light_direction * NoL) * inversesqrt(max(1.0 - NoL * NoL, min_sine_squared));
    vec3 lookup_position = position + sign(NoL) * (lateral * ((is_soft ? RF_SHADOW_SOFT_RADIUS_TEXELS : 0.6) * texel_size) + normal * (normal_offset.x + normal_offset.y * (1.0 - abs(NoL))));
    vec2 page_position;
    float light_depth;
    int grid = level - table.z;
    if (is_punctual) {
        // Near a punctual light, texels are far smaller than a pixel, whose center may lie outside its triangle and
        // behind a wall.
        vec3 from_light = lookup_position - light_position.xyz + light_direction * min(0.5 * levels.x * depth, 0.5 * distance), size = abs(from_light);
        int axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
        from_light = axis == 0 ? from_light.yzx : axis == 1 ? from_light.zxy : from_light;
        light_depth = 1.0 / max(abs(from_light.z), RF_EPSILON);
        page_position = clamp(from_light.xy * light_depth + 1.0, 0.0, 2.0 * max_reference) * level_scale;
        grid = grid * RF_SHADOW_FACE_COUNT + axis + (from_light.z < 0.0 ? 3 : 0);
    } else {
        light_depth = dot(lookup_position, light_direction);
        page_position = vec4(lookup_position, 1.0) * mat2x4(RF_SHADOW(light, RF_SHADOW_RIGHT), RF_SHADOW(light, RF_SHADOW_UP)) * level_scale + fract(RF_SHADOW(light, RF_SHADOW_EYE).xy * level_scale);
    }
    ivec2 page = ivec2(floor(page_position)), slot = page & (table.y - 1), key = page & (RF_SHADOW_KEY_RANGE - 1);
    bool is_in_table = level >= table.z && level < table.z + table.w;
    uint index = uint(is_in_table ? table.x + (grid * table.y + slot.y) * table.y + slot.x : 0);
    vec4 entry = texelFetch(rf_shadow_table, ivec2(index % uint(RF_SHADOW_TABLE_WIDTH), index / uint(RF_SHADOW_TABLE_WIDTH)), 0);

    vec2 texel = (page_position - floor(page_position)) * float(inner_size) + float(RF_SHADOW_PAGE_BORDER);
    float reference = clamp(light_depth * entry.z + entry.w, 0.0, max_reference);
    float visibility = is_soft ? rf_sample_shadow_pcf(texel, clamp(levels.z / texel_size, 0.5 * RF_SHADOW_FILTER_TEXELS, RF_SHADOW_FILTER_TEXELS), entry.x, reference)
                     : texture(rf_shadow_pages, vec4(texel / float(RF_SHADOW_PAGE_SIZE), entry.x, reference));
    visibility = is_in_table && entry.y == float(key.x + key.y * RF_SHADOW_KEY_RANGE) ? visibility : float(!is_through_portal);
    return is_through_portal && dot(RF_SHADOW(light, RF_SHADOW_PORTAL_PLANE), vec4(position, 1.0)) < -texel_size ? 0.0 : visibility;
}
#endif
