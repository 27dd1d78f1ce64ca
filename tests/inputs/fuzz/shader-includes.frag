#version 300 es
#include "b2.glsl" // 1
/* 2 */ # include <noise.glsl>
uniform highp float a[2], b;
vec4 shade(Surface s) { return vec4(1); }
