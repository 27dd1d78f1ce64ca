-- The vertex shader moves the box farther than `displacement` declares.
world("w"):add(directional_light { position = { 0.1, 1, 0.2 }, intensity = 3, shadow = true },
               plane { size = 40, rotation = { -math.pi / 2, 0, 0 } },
               box { size = 0.5, position = { 0, 1.2, -2 }, vertex_shader = "understated-displacement.vert",
                     displacement = 0.2 })
path("p", {})
