-- tests/support/ray_caster.c renders the same scene.
local w = world("w", { sky = { 0.1, 0.2, 0.4 }, fog = { color = { 0.3, 0.3, 0.2 }, density = 0.02 } })
w:add(hemisphere_light { color = { 1, 0.9, 0.8 }, ground = { 0.2, 0.1, 0 } },
      directional_light { position = { -1, 2, 2 }, intensity = 1.5 },
      point_light { position = { 1, 2.5, 2 }, color = { 1, 0.5, 0.2 }, intensity = param("intensity", { default = 30 }),
                    range = 6 },
      plane { size = 12, rotation = { -math.pi / 2, 0, 0 }, color = { 0.5, 0.6, 0.3 } },
      box { size = { 1, 2, 1.5 }, position = { -1.5, 0.5, 0 }, color = { 0.8, 0.1, 0.1 }, roughness = 0.5 },
      sphere { radius = 1, segments = 512, rings = 256, position = { 1, 0.7, 0 }, color = { 0.1, 0.2, 0.9 },
               roughness = 0.35 })
path("p", { eye = { 0.5, 2, 7 }, target = { 0.5, 2, 0 }, fov = 50 })
