-- Stripes that run away from the eye, seen at a grazing angle.
local stripes = texture { size = 64, anisotropy = param("taps", { default = 1 }),
                          paint = function(u) return u < 0.5 and 1 or 0 end }
world("w"):add(plane { size = 100, rotation = { -math.pi / 2, 0, 0 }, lighting = "unlit", texture = stripes,
                       uv_scale = 100 })
path("p", { eye = { 0, 1, 0 }, target = { 0, 1, -1 }, fov = 90 })
