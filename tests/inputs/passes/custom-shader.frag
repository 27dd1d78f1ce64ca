uniform float buffer; // reserved in GLSL ES 3.10, so it is renamed
uniform int step_count;

vec4 shade(Surface s) {
    float sum = 0.0;
    for (int i = 0; i < step_count; i++)
        sum += buffer;
    return vec4(vec3(sum), 1.0);
}
