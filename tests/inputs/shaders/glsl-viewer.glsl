#ifdef GL_ES
precision mediump float;
#endif
uniform vec2 u_resolution, u_mouse;
uniform float u_time;
uniform sampler2D u_tex0;

void main() {
    gl_FragColor = vec4(u_time, u_mouse.x / u_resolution.x, texture2D(u_tex0, vec2(0.25, 0.5)).r, 1.0);
}
