uniform float lift;

void displace(inout Vertex v) {
    v.position.y += lift;
}
