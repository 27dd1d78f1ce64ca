// The image pass of a shader that reads its own previous frame, and so runs as a buffer pass.
void mainImage(out vec4 color, in vec2 frag_coord) {
    color = texelFetch(iChannel0, ivec2(gl_FragCoord.xy), 0);
}
