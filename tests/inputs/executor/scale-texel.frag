#version 300 es
// Writes the texel at this pixel times `scale`, which is declared with the alias suffix.
precision highp float;
uniform highp sampler2D source;
uniform float scale_uniform;
layout(location = 0) out vec4 color;

void main() {
    color = texelFetch(source, ivec2(gl_FragCoord.xy), 0) * scale_uniform;
}
