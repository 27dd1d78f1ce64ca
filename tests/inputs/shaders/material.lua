world("w"):add(plane { size = 99, shader = "material.glsl", uniforms = { w = { 0, 0, 0.5 },
  light_sources = { { tint = "#000000", seed = 0 }, { tint = { 0, 1, 0 }, seed = 4000000001 } } } })
path("p", {})
