// Exceeds 65,535 iterations from 0.06 s on.
vec4 shade(Surface s) {
    float sum = 0.0;
    for (int i = 0; i < (scene_time > 0.06 ? 70000 : 10); i++)
        sum = fract(sum + s.uv.x);
    return vec4(vec3(sum), 1.0);
}
