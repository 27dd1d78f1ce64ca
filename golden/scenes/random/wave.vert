uniform float height;

void displace(inout Vertex v) {
    v.position += height * sin(9.0 * v.uv.x + 5.0 * v.uv.y) * v.normal;
}
