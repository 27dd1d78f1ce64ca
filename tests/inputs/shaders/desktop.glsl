// Desktop GLSL converts integers in initializers, operands, arguments and return values.
#version 120
uniform vec2 u_resolution;
varying vec2 v_texcoord;

float round(float x) {
    return floor(x + 0.5);
}

float get_factor(float x) {
    if (x > 1)
        return 3;
    return 0;
}

void main() {
    float k = 2, sample = round(get_factor(k));
    gl_FragColor = vec4(k / 10, sample / 5 * step(0, v_texcoord.x), u_resolution.y / 255, 1);
}
