-- A box casts a shadow on a floor, next to a plane with a custom shader, under depth of field and bloom.
local room = world("room")
room:add(directional_light { position = { 1, 3, 1 }, shadow = true },
         plane { name = "floor", size = 10, rotation = { -math.pi / 2, 0, 0 } },
         box { name = "box", position = { 0, 1, 0 } },
         plane { name = "custom", position = { 2, 1, 0 }, shader = "custom-shader.frag",
                 uniforms = { buffer = 0.25, step_count = 3 } },
         depth_of_field { focus = 4, blur = 0.01 },
         bloom { strength = 0.75, threshold = 0.5 })
path("front", { eye = { 0, 2, 5 }, target = { 0, 1, 0 } })
