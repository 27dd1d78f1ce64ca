void displace(inout Vertex v) { v.position.x -= 20.0; }
