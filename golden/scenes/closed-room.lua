-- The sun shines on a closed room with walls 0.1 m thick. There is no other light.
local stage = world("stage", { sky = "#000000" })
stage:add(directional_light { position = { 3, 4, 2 }, intensity = 6, shadow = true },
          plane { size = 20, rotation = { -math.pi / 2, 0, 0 } },
          box { size = { 0.1, 3, 6 }, instances = { { -3, 1.5, 0 }, { 3, 1.5, 0 } } },
          box { size = { 6, 3, 0.1 }, instances = { { 0, 1.5, -3 }, { 0, 1.5, 3 } } },
          box { size = { 6.1, 0.1, 6.1 }, position = { 0, 3 + param("gap", { default = 0 }), 0 } })
path("corner", { eye = { -2, 1.5, -2 }, target = { 3, 1.2, 3 }, fov = 70 })
