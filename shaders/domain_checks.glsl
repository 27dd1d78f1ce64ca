// Precedes a user's shader in the NaN pass. GLSL leaves each of these functions undefined outside its domain, where
// drivers return NaN or an arbitrary number. These wrappers always return NaN there.
#define RF_GUARD(type, in_domain, value) mix(type(RF_NAN), value, in_domain)
#define RF_GUARDS(type, ge, gt)                                                                                        \
    type rf_sqrt(type x) { return RF_GUARD(type, ge(x, type(0.0)), sqrt(x)); }                                         \
    type rf_inversesqrt(type x) { return RF_GUARD(type, gt(x, type(0.0)), inversesqrt(x)); }                           \
    type rf_log(type x) { return RF_GUARD(type, gt(x, type(0.0)), log(x)); }                                           \
    type rf_log2(type x) { return RF_GUARD(type, gt(x, type(0.0)), log2(x)); }                                         \
    type rf_pow(type x, type y) { return RF_GUARD(type, ge(x, type(0.0)), pow(x, y)); }                                \
    type rf_asin(type x) { return RF_GUARD(type, ge(type(1.0), abs(x)), asin(x)); }                                    \
    type rf_acos(type x) { return RF_GUARD(type, ge(type(1.0), abs(x)), acos(x)); }                                    \
    type rf_acosh(type x) { return RF_GUARD(type, ge(x, type(1.0)), acosh(x)); }                                       \
    type rf_atanh(type x) { return RF_GUARD(type, gt(type(1.0), abs(x)), atanh(x)); }                                  \
    type rf_normalize(type x) { return dot(x, x) > 0.0 ? normalize(x) : type(RF_NAN); }
#define RF_GE(a, b) ((a) >= (b))
#define RF_GT(a, b) ((a) > (b))

RF_GUARDS(float, RF_GE, RF_GT)
RF_GUARDS(vec2, greaterThanEqual, greaterThan)
RF_GUARDS(vec3, greaterThanEqual, greaterThan)
RF_GUARDS(vec4, greaterThanEqual, greaterThan)

#define sqrt rf_sqrt
#define inversesqrt rf_inversesqrt
#define log rf_log
#define log2 rf_log2
#define pow rf_pow
#define asin rf_asin
#define acos rf_acos
#define acosh rf_acosh
#define atanh rf_atanh
#define normalize rf_normalize
