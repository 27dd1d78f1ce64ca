#extension GL_OES_standard_derivatives : enable
precision mediump float;
uniform float time;
uniform vec2 mouse, resolution;
float round(float x) { return floor(x + 0.5); } // a built-in from GLSL ES 3.00 on

void main(void) {
    gl_FragColor = vec4(time, mouse.x, round(dFdx(gl_FragCoord.x)) * resolution.y / 255.0, 1.0);
}
