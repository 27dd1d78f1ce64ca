// The start of every program. Internal names begin with rf_ or RF_. The macros come from C: the fields of the variant
// key in pass/variant.h, and the constants in lower/program_source.c.

// llvmpipe implements mediump as half precision on some CPUs only, so everything must be highp.
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp sampler3D;
precision highp samplerCube;

#define RF_HAS_BIT(set, member) (((set) >> (member) & 1) == 1)
#define RF_HAS_REFLECTION RF_HAS_BIT(RF_INPUT_MASK, RF_INPUT_REFLECTION)

// Parsing takes a sixth of a cold run, so a stage includes only the functions that it may call.
#define RF_NEEDS_LIGHTING (RF_FRAGMENT && (RF_HAS_CUSTOM_SHADER || RF_LIT))

#if RF_FRAGMENT_LIST
#define RF_VARYING // a global, which the fragment stage loads from the list
#elif RF_FRAGMENT
#define RF_VARYING in
#else
#define RF_VARYING out
invariant gl_Position; // so that every program rasterizes a triangle to the same samples
#endif

#if RF_DETECTS_NAN
// Compilers assume that there is no NaN, and may remove one or a test for one. Testing the bits is safe.
const uint RF_EXPONENT_BITS = 0x7F800000u;
#define RF_NAN uintBitsToFloat(0x7FC00000u)

bool rf_found_nan = false;

// Returns `value`, and records whether it holds NaN or infinity.
vec4 rf_check_finite(vec4 value) {
    rf_found_nan = rf_found_nan || any(equal(floatBitsToUint(value) & RF_EXPONENT_BITS, uvec4(RF_EXPONENT_BITS)));
    return value;
}

vec4 rf_mark_nan(vec4 pixel) {
    return rf_found_nan ? vec4(vec3(RF_NAN), 1.0) : pixel;
}
#else
#define rf_check_finite(value) (value)
#define rf_mark_nan(pixel) (pixel)
#endif
