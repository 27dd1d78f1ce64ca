// The prologue of an image shader's pass, in GLSL ES 1.00 or 3.00. All names have the rf_ prefix, to avoid collisions.
#if __VERSION__ == 100
#extension GL_OES_standard_derivatives : enable
#extension GL_EXT_frag_depth : enable
#define rf_frag_depth gl_FragDepthEXT
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp samplerCube;
#define rf_frag_color gl_FragColor
#else
#define rf_frag_depth gl_FragDepth
#if !RF_HAS_OUTPUT
layout(location = 0) out vec4 rf_frag_color;
#endif
#endif

// Adding even 0 lets the driver reassociate sums, which changes hashes of the fragment coordinates.
#if RF_HAS_JITTER
uniform vec4 rf_jitter;
#define rf_frag_coord (gl_FragCoord + rf_jitter)
#else
#define rf_frag_coord gl_FragCoord
#endif

// Shadertoy replaces the color of a pixel whose assertion fails: with red, green, blue or yellow, by the highest index.
#if RF_CALLS_ASSERT
int rf_failed_assertion = -1;

void st_assert(bool condition, int index) {
    if (!condition)
        rf_failed_assertion = max(rf_failed_assertion, index < 0 ? 3 : min(index, 3));
}

void st_assert(bool condition) {
    st_assert(condition, 0);
}

vec4 rf_mark_failed_assertion(vec4 color) {
    int index = rf_failed_assertion;
    return index < 0 ? color : vec4(index == 0 || index == 3, index == 1 || index == 3, index == 2, 1.0);
}
#endif
