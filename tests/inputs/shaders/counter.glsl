// Red counts the steps, starting beyond the range of a half float. Green is the time.
#iChannel0 "self"

void mainImage(out vec4 color, in vec2 coord) {
    float previous = texelFetch(iChannel0, ivec2(coord), 0).r;
    color = vec4(iFrame == 0 ? 1000001.0 : previous + 1.0, iTime, 0, 0);
}
