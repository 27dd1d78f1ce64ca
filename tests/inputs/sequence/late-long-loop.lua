-- Two small instances of a plane whose shader has a long loop.
world("w"):add(plane { size = 0.3, shader = "late-long-loop.frag", instances = { { -1, 1, 0 }, { 1, 1, 0 } } })
path("p", {})
