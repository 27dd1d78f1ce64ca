local space = world("space")
space:add(sphere { name = "sphere", radius = 2, segments = 160, rings = 120, position = { 0, 0, -5 } })
path("front", { world = space, eye = { 0, 0, 0 }, target = { 0, 0, -1 }, fov = 90 })
