#define shade swirled
#include <swirl.frag>
#undef shade

vec4 shade(Surface s) {
    return swirled(s) * s.color;
}
