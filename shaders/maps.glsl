// A material's texture maps, and this fragment's values of its features.
const int rf_map_slots[] = int[](RF_MAP_SLOTS);
uniform sampler2D rf_maps[RF_MAP_SLOT_COUNT];
uniform mat3x2 rf_map_uv_matrices[RF_MAP_SLOT_COUNT];
uniform float rf_max_anisotropy[RF_MAP_SLOT_COUNT];
uniform vec2 rf_normal_map_size;
uniform vec4 rf_specular;    // F0 and strength
uniform vec4 rf_sheen;       // color and roughness
uniform vec3 rf_clearcoat;   // strength, roughness and normal scale
uniform vec4 rf_iridescence; // strength, IOR, minimum and maximum thickness
uniform vec3 rf_anisotropy;  // cos(rotation), sin(rotation) and strength

vec2 rf_get_map_uv(int map, int slot) {
    vec2 uv = RF_IS_SCREEN == 1 ? rf_frag_coord.xy / frame_size : RF_HAS_BIT(RF_SECOND_UV_MASK, map) ? rf_second_uv : rf_uv;
    return RF_HAS_MAP_TRANSFORMS == 1 ? rf_map_uv_matrices[slot] * vec3(uv, 1.0) : uv;
}

// A list of single fragments has no neighbors to take differences to, so it holds the derivatives.
#define RF_LISTS_GRADIENTS RF_HAS_BIT(RF_FRAGMENT_ATTRIBUTE_MASK, RF_FRAGMENT_UV_GRADIENTS)

// Returns the derivatives of `uv`, the coordinates of a map, along x and along y.
mat2 rf_get_uv_gradients(int map, vec2 uv) {
#if RF_LISTS_GRADIENTS
    mat2 gradients = mat2(RF_HAS_BIT(RF_SECOND_UV_MASK, map) ? rf_second_uv_gradients : rf_uv_gradients);
    return RF_HAS_MAP_TRANSFORMS == 1 && RF_HAS_BIT(RF_MAP_MASK, map) ? mat2(rf_map_uv_matrices[rf_map_slots[map]]) * gradients : gradients;
#else
    return mat2(dFdx(uv), dFdy(uv));
#endif
}

vec4 rf_sample_trilinear(sampler2D image, int map, vec2 uv) {
#if RF_LISTS_GRADIENTS
    mat2 gradients = rf_get_uv_gradients(map, uv);
    return textureGrad(image, uv, gradients[0], gradients[1]);
#else
    return texture(image, uv);
#endif
}

#if RF_HAS_COVERAGE_MAP
uniform vec2 rf_mask; // the dither's offset; 1 if the map's sampler does not blend mip levels
float rf_coverage_level;
#endif

#if RF_LISTS_MAPS
vec4 rf_decode_listed_texel(int map) {
    int first = RF_FIRST_MAP_WORD + 2 * rf_map_slots[map];
    return vec4((ivec2(rf_words[first], rf_words[first + 1]).xyxy >> ivec4(0, 0, 16, 16)) & 0xFFFF) * (1.0 / 65535.0);
}

#define RF_SAMPLE_MAP(map) rf_decode_listed_texel(map)
#elif RF_ANISOTROPIC_MASK
// Anisotropic filtering: taps along the major axis of the pixel's footprint, at the mip level of the minor axis.
vec4 rf_sample_anisotropic(sampler2D image, int map, vec2 uv, float max_taps) {
    mat2 gradients = rf_get_uv_gradients(map, uv);
    vec2 size = vec2(textureSize(image, 0)), uv_dx = gradients[0], uv_dy = gradients[1], lengths = vec2(length(uv_dx * size), length(uv_dy * size));
    float major_length = max(lengths.x, lengths.y), minor_length = max(max(min(lengths.x, lengths.y), major_length / max_taps), 1.0), tap_count = clamp(major_length / minor_length, 1.0, max_taps);
    // The two outer taps fade in, so that no seam shows where the tap count changes.
    vec2 tap_step = (lengths.x > lengths.y ? uv_dx : uv_dy) / tap_count;
    vec4 sum = vec4(0.0);
    float level = log2(minor_length), half_span = 0.5 * tap_count, last_tap = ceil(half_span - 0.5);
#if RF_HAS_COVERAGE_MAP
    if (map == RF_COVERAGE_MAP)
        rf_coverage_level = level = mix(level, round(level), rf_mask.y);
#endif
    float i = -last_tap;
    do // with the test at the top, llvmpipe would run the body once more, fully masked
        sum += textureLod(image, uv + tap_step * i, level) * min(half_span + 0.5 - abs(i), 1.0);
    while (++i <= last_tap);
    return sum / tap_count;
}

#define RF_SAMPLE_MAP(map) (RF_HAS_BIT(RF_ANISOTROPIC_MASK, map) ? rf_sample_anisotropic(rf_maps[rf_map_slots[map]], map, RF_UV(map), rf_max_anisotropy[rf_map_slots[map]]) : rf_sample_trilinear(rf_maps[rf_map_slots[map]], map, RF_UV(map)))
#else
#define RF_SAMPLE_MAP(map) rf_sample_trilinear(rf_maps[rf_map_slots[map]], map, RF_UV(map))
#endif

// A map that the material lacks is white and uses the first UV set.
#define RF_UV(map) (RF_HAS_BIT(RF_MAP_MASK, map) ? rf_get_map_uv(map, rf_map_slots[map]) : rf_uv)
#define RF_OWN_TEXEL(map) (RF_HAS_BIT(RF_MAP_MASK, map) ? RF_SAMPLE_MAP(map) : vec4(1.0))

// The three maps whose alpha may hold a channel of another map; see scene/map_packing.h.
vec4 rf_normal_texel, rf_emissive_texel, rf_color_texel;
vec4 rf_opacity_texel;

void rf_sample_host_maps() {
    rf_normal_texel = RF_OWN_TEXEL(RF_MAP_NORMAL);
    rf_emissive_texel = RF_OWN_TEXEL(RF_MAP_EMISSIVE);
    rf_color_texel = RF_OWN_TEXEL(RF_MAP_COLOR);
    rf_opacity_texel = RF_HAS_BIT(RF_UNSAMPLED_MAP_MASK, RF_MAP_OPACITY) ? vec4(1.0) : RF_OWN_TEXEL(RF_MAP_OPACITY);
#if RF_HAS_PREMULTIPLIED_COLOR_MAP
    rf_color_texel.rgb = min(rf_color_texel.rgb / max(rf_color_texel.a, RF_EPSILON), 1.0);
#endif
}

// The mean of the normals in a minified texel is shorter the more they vary. After Toksvig, "Mipmapping Normal Maps"
// (2005). A magnified map has no variance, whatever the length of its normals.
float rf_get_normal_map_variance() {
#if RF_HAS_BIT(RF_MAP_MASK, RF_MAP_NORMAL)
    const float rounding_error = 0.02; // of the squared length, in 8 bits
    vec3 mean = rf_normal_texel.rgb * 2.0 - 1.0;
    mat2 gradients = rf_get_uv_gradients(RF_MAP_NORMAL, RF_UV(RF_MAP_NORMAL));
    vec2 footprint = (abs(gradients[0]) + abs(gradients[1])) * rf_normal_map_size;
    return max(1.0 - rounding_error - dot(mean, mean), 0.0) * rf_material.w * rf_material.w * clamp(max(footprint.x, footprint.y) - 1.0, 0.0, 1.0);
#else
    return 0.0;
#endif
}

// `content` is 4 * map + channel.
float rf_get_packed_channel(int content) {
    return content == RF_NORMAL_ALPHA_CONTENT ? rf_normal_texel.a : content == RF_EMISSIVE_ALPHA_CONTENT ? rf_emissive_texel.a : content == RF_COLOR_ALPHA_CONTENT ? rf_color_texel.a : 1.0;
}

#define RF_TEXEL(map) (RF_HAS_BIT(RF_UNSAMPLED_MAP_MASK, map) ? vec4(rf_get_packed_channel(4 * map), rf_get_packed_channel(4 * map + 1), rf_get_packed_channel(4 * map + 2), 1.0) : RF_OWN_TEXEL(map))

#if RF_MAP_MASK || RF_FEATURE_MASK
// Returns the unit tangent, bitangent and normal. Without mesh tangents they come from the screen-space derivatives of
// position and UV; where UV is constant, the first two are 0.
mat3 rf_compute_tangent_frame(vec3 normal, int map, vec2 uv) {
    const float min_length_squared = 1e-36; // near the smallest normal float
#if RF_HAS_TANGENTS
    vec3 tangent = rf_tangent.xyz - normal * dot(normal, rf_tangent.xyz), bitangent = cross(normal, tangent) * rf_tangent.w;
    float handedness = 1.0;
#else
#if RF_LISTS_GRADIENTS && RF_ORTHOGRAPHIC
    vec3 ray = rf_depth_axis / dot(rf_depth_axis, rf_depth_axis);
    vec3 position_dx = rf_view_rays[0].xyz + ray * rf_depth_gradients.x, position_dy = rf_view_rays[1].xyz + ray * rf_depth_gradients.y;
#elif RF_LISTS_GRADIENTS
    vec3 position_dx = (rf_view_rays[0].xyz - rf_position * rf_depth_gradients.x) * rf_depth_gradients.z;
    vec3 position_dy = (rf_view_rays[1].xyz - rf_position * rf_depth_gradients.y) * rf_depth_gradients.w;
#else
    vec3 position_dx = dFdx(rf_position), position_dy = dFdy(rf_position);
#endif
    vec3 dy_perp = cross(position_dy, normal), dx_perp = cross(normal, position_dx);
    mat2 gradients = rf_get_uv_gradients(map, uv);
    vec2 uv_dx = gradients[0], uv_dy = gradients[1];
    vec3 tangent = dy_perp * uv_dx.x + dx_perp * uv_dy.x, bitangent = dy_perp * uv_dx.y + dx_perp * uv_dy.y;
    float handedness = dot(dy_perp, position_dx) < 0.0 ? -1.0 : 1.0;
#endif
    vec2 scales = handedness * inversesqrt(max(vec2(dot(tangent, tangent), dot(bitangent, bitangent)), min_length_squared));
    return mat3(tangent * scales.x, bitangent * scales.y, normal);
}

vec3 rf_apply_normal_map(vec3 normal, int map, vec2 uv, vec4 texel, float scale) {
    const float min_z = 1e-6; // keeps the result from being 0 where there are no tangents
    vec3 local = (texel.rgb * 2.0 - 1.0) * vec3(scale, scale, 1.0);
    return normalize(rf_compute_tangent_frame(normal, map, uv) * vec3(local.xy, abs(local.z) < min_z ? min_z : local.z));
}
#endif

// `smooth_normal` is the interpolated front-face normal. `normal` is normal-mapped and multiplied by `face_sign`.
void rf_evaluate_features(vec3 smooth_normal, vec3 normal, float face_sign) {
#if RF_HAS_FEATURE(RF_FEATURE_SPECULAR)
    rf_features.specular = vec4(min(rf_specular.rgb * RF_TEXEL(RF_MAP_SPECULAR_COLOR).rgb, 1.0), 1.0) * (rf_specular.a * RF_TEXEL(RF_MAP_SPECULAR).a);
#endif
#if RF_HAS_FEATURE(RF_FEATURE_SHEEN)
    rf_features.sheen = vec4(rf_sheen.rgb * RF_TEXEL(RF_MAP_SHEEN_COLOR).rgb, max(rf_sheen.a * RF_TEXEL(RF_MAP_SHEEN_ROUGHNESS).a, RF_MIN_ROUGHNESS));
#endif
#if RF_HAS_FEATURE(RF_FEATURE_CLEARCOAT)
    rf_features.coat = rf_clearcoat.x * RF_TEXEL(RF_MAP_CLEARCOAT).r;
    rf_features.coat_roughness = rf_clearcoat.y * RF_TEXEL(RF_MAP_CLEARCOAT_ROUGHNESS).g;
    rf_features.coat_normal = face_sign * smooth_normal;
#if RF_HAS_BIT(RF_MAP_MASK, RF_MAP_CLEARCOAT_NORMAL)
    rf_features.coat_normal = face_sign * rf_apply_normal_map(smooth_normal, RF_MAP_CLEARCOAT_NORMAL, RF_UV(RF_MAP_CLEARCOAT_NORMAL), RF_TEXEL(RF_MAP_CLEARCOAT_NORMAL), rf_clearcoat.z);
#endif
#endif
#if RF_HAS_FEATURE(RF_FEATURE_IRIDESCENCE)
    rf_features.iridescence = rf_iridescence.x * RF_TEXEL(RF_MAP_IRIDESCENCE).r;
    rf_features.film_ior = rf_iridescence.y;
    rf_features.film_thickness = mix(rf_iridescence.z, rf_iridescence.w, RF_TEXEL(RF_MAP_IRIDESCENCE_THICKNESS).g);
#endif
#if RF_HAS_FEATURE(RF_FEATURE_ANISOTROPY)
    vec3 texel = RF_HAS_BIT(RF_MAP_MASK, RF_MAP_ANISOTROPY) ? RF_TEXEL(RF_MAP_ANISOTROPY).rgb : vec3(1.0, 0.5, 1.0);
    vec2 rotated = mat2(rf_anisotropy.xy, -rf_anisotropy.y, rf_anisotropy.x) * (2.0 * texel.xy - 1.0);
    const int frame_map = RF_HAS_BIT(RF_MAP_MASK, RF_MAP_NORMAL) ? RF_MAP_NORMAL : RF_MAP_ANISOTROPY;
    vec3 direction = rf_compute_tangent_frame(smooth_normal, frame_map, RF_UV(frame_map)) * vec3(rotated, 0.0);
    vec3 perpendicular = cross(direction, normal);
    bool has_direction = dot(perpendicular, perpendicular) > RF_EPSILON;
    direction = has_direction ? direction : abs(normal.x) < 0.5 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 1.0, 0.0);
    rf_features.anisotropy_direction = normalize(direction - normal * dot(normal, direction));
    rf_features.anisotropy = has_direction ? rf_anisotropy.z * texel.b : 0.0;
#endif
}
