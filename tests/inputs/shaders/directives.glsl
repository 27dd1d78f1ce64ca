#iChannel1 "file://counter.glsl"
#iChannel2 "file://two.png"
#iChannel2::MagFilter "Nearest"
#iChannel2::WrapMode "Clamp"
#iUniform float gain = 1.0 in { 0.0, 2.0 }
#if 0
#iChannel1 "file://missing.glsl"
#endif

void mainImage(out vec4 color, in vec2 coord) {
    vec4 count = texelFetch(iChannel1, ivec2(coord), 0);
    color = vec4((count.r - 1000000.0) / 255.0, gain * count.g, texture(iChannel2, vec2(1.2, 0.4)).r, 1);
}
