#define N 3
#if 0
#include "missing.glsl"
uniform float unused;
#endif
struct LightSource { vec3 tint; uint seed; };
const int LIGHT_COUNT = N - 1;
uniform float w[N];
uniform LightSource light_sources[LIGHT_COUNT];

vec4 shade(Surface s) {
    return vec4(w[N - 1] * light_sources[1].tint * float(light_sources[1].seed == 4000000001u), 1.0);
}
