// The surface of a light shaft. Alpha approximates the length of the view ray inside the shaft. The u coordinate runs
// around the shaft, and gives it rays that drift with a period of 6 seconds; v runs along it.
vec4 shade(Surface s) {
    float thickness = dot(s.normal, s.view), phase = 1.0471976 * scene_time;
    float rays = 1.0 + 0.22 * sin(31.0 * s.uv.x + phase) + 0.16 * sin(73.0 * s.uv.x - phase);
    return vec4(s.color.rgb, rays * thickness * thickness * (1.0 - s.uv.y) * smoothstep(0.0, 0.08, s.uv.y));
}
