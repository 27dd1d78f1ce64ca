void displace(inout Vertex v) {
    v.position.x += scene_time;
}
