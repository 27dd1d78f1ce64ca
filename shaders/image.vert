// A full-screen triangle, with the varyings that glslViewer and GLSL Sandbox provide.
#if __VERSION__ != 100
#define attribute in
#define varying out
#endif
attribute vec2 rf_corner;
uniform vec2 rf_aspect;
varying vec2 v_texcoord, surfacePosition;

void main() {
    gl_Position = vec4(rf_corner, 0.5, 1.0);
    v_texcoord = 0.5 + 0.5 * rf_corner;
    surfacePosition = 0.5 * rf_corner * rf_aspect;
}
