#version 300 es
// Writes 1 where 0.5 >= the depth in layer 1, and otherwise 0.
precision highp float;
uniform highp sampler2DArrayShadow source;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(texture(source, vec4(gl_FragCoord.xy / 2.0, 1.0, 0.5)));
}
