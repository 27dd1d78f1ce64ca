void mainImage(out vec4 c, in vec2 p) {
 c = vec4(p.y / iResolution.y, iTime, float(iFrame) / 255.0, 0);
 if (p.x < iMouse.x) c = texture(iChannel0, p / iResolution.xy); }
