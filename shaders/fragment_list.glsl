// The inputs of a fragment that the CPU has rasterized; see pass/fragment_list.h. The other files reach whatever
// depends on the fragment's position through the names that this file defines in either case.
#if RF_FRAGMENT_LIST
// The columns give the view ray of depth 1 at pixel coordinates (x, y, 1). The first two have, in w, the scale and the
// offset that turn 1 / depth into a depth buffer value. In an orthographic view they give the ray's origin, and the
// scale applies to the depth.
RF_HOT_UNIFORM(vec4[3], rf_view_rays, rf_view_rays_uniform);
// Where the draw's texels would start if its fragments were the first of the list.
RF_HOT_UNIFORM(int, rf_first_texel, rf_first_texel_uniform);
#endif

#if RF_FRAGMENT && RF_FRAGMENT_LIST
uniform highp usamplerBuffer rf_fragment_texels;

#define RF_FIRST_MAP_WORD (2 * RF_LISTS_UV)
#define RF_FIRST_SHADOW_WORD (RF_FIRST_MAP_WORD + 2 * RF_LISTS_MAPS * RF_MAP_SLOT_COUNT)
#define RF_OCCLUSION_WORD (RF_FIRST_SHADOW_WORD + RF_LISTS_SHADOWS * RF_SHADOW_COUNT)

vec4 rf_frag_coord;
float rf_view_depth_meters;
bool rf_front_facing;
int rf_next_texel;
uint rf_words[2 + 4 * RF_WORD_TEXEL_COUNT];

uvec4 rf_fetch_bits(int member) {
    return RF_HAS_BIT(RF_FRAGMENT_ATTRIBUTE_MASK, member) ? texelFetch(rf_fragment_texels, ++rf_next_texel) : uvec4(0u);
}

#define rf_fetch_attribute(member) uintBitsToFloat(rf_fetch_bits(member))

// Call after the optional attributes have been fetched.
void rf_fetch_words() {
    for (int i = 0; i < RF_WORD_TEXEL_COUNT; i++) {
        uvec4 texel = texelFetch(rf_fragment_texels, ++rf_next_texel);
        rf_words[4 * i + 2] = texel.x;
        rf_words[4 * i + 3] = texel.y;
        rf_words[4 * i + 4] = texel.z;
        rf_words[4 * i + 5] = texel.w;
    }
}

// The optional attributes must be fetched next, in their order.
void rf_load_fragment() {
    // The inverse of rf_fragment_list_get_pixel_index.
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    int index = (pixel.y >> 2) * (4 * RF_FRAGMENT_LIST_WIDTH) + ((pixel.x & ~3) << 2 | (pixel.y & 2) << 2 | (pixel.x & 2) << 1 | (pixel.y & 1) << 1 | (pixel.x & 1));
    rf_next_texel = index * (1 + bitCount(RF_FRAGMENT_ATTRIBUTE_MASK) + RF_WORD_TEXEL_COUNT) + rf_first_texel;
    uvec4 bits = texelFetch(rf_fragment_texels, rf_next_texel);
    vec3 texel = uintBitsToFloat(bits.xyz);
    float inverse_depth = 1.0 / texel.z;
    rf_frag_coord = vec4(abs(texel.x), texel.y, rf_view_rays[0].w * inverse_depth + rf_view_rays[1].w, inverse_depth);
    rf_view_depth_meters = texel.z;
#if RF_ORTHOGRAPHIC
    rf_frag_coord.zw = vec2(rf_view_rays[0].w * texel.z + rf_view_rays[1].w, 1.0);
#endif
    rf_front_facing = texel.x > 0.0;
    rf_words[0] = bits.w;
}

// llvmpipe compiles a shader that cannot discard twice: for whole blocks of pixels and for partial ones. This discard
// never runs. It must come last, since the code after it is a fifth slower.
void rf_end_fragment() {
    if (gl_FragCoord.x < 0.0)
        discard;
}
#elif RF_FRAGMENT
// A target may store only a band of the frame's rows. max() stops the driver from reassociating a shader's sums.
#define rf_frag_coord vec4(gl_FragCoord.x, max(gl_FragCoord.y + rf_first_row, 0.5), gl_FragCoord.zw)
#if RF_ORTHOGRAPHIC
#define rf_view_depth_meters dot(rf_position, rf_depth_axis)
#else
#define rf_view_depth_meters (1.0 / gl_FragCoord.w)
#endif
#define rf_front_facing gl_FrontFacing
#define rf_load_fragment()
#define rf_end_fragment()
#endif

// The size of a pixel is proportional to this.
#if RF_ORTHOGRAPHIC
#define rf_clip_w 1.0
#else
#define rf_clip_w rf_view_depth_meters
#endif
