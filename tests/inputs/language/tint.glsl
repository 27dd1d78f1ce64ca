uniform vec3 tint;
uniform sampler2D image;
