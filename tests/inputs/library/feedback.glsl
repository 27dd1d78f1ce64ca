// A buffer that reads its previous step, so that each frame depends on all earlier steps.
#iChannel0 "self"

void mainImage(out vec4 color, in vec2 coordinates) {
    vec4 previous = texture(iChannel0, (coordinates + vec2(1, 0)) / iResolution.xy);
    color = 0.9 * previous + 0.1 * vec4(0.5 + 0.5 * sin(0.2 * coordinates + 5.0 * iTime), iTime, 1);
}
