// Combines a feedback buffer, a texture, the mouse and a parameter. The leftmost columns exceed 1 or are NaN.
#iChannel1 "file://feedback.glsl"
#iUniform float gain = 1.0 in { 0.0, 4.0 }

void mainImage(out vec4 color, in vec2 coordinates) {
    vec2 uv = coordinates / iResolution.xy;
    color = gain * texture(iChannel1, uv) + 0.1 * texture(iChannel0, uv) + vec4(iMouse.xy / 500.0, 0, 0);
    if (coordinates.x < 4.0)
        color.r = coordinates.y < 8.0 ? intBitsToFloat(0x7fc00000 + iFrame) : 3.0;
}
