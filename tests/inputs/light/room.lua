-- A closed room whose walls have no thickness.
local w = world("w")
w:add(box { size = { 6, 3, 6 }, position = { 0, 1.5, 0 }, double_sided = true },
      param("inside", { default = false }) and point_light { position = { 0, 2, -2 },
                                                             shadow = param("shadow", { default = true }) }
        or directional_light { position = { 1, 1, 3 }, shadow = true, softness = 0.1 })
path("p", { eye = { 0.3, 1.6, 2.8 }, target = { 0, 1.1, -1 }, fov = 60 })
