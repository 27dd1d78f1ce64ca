-- A pond: rippling water that refracts the bed, reflects the bank, and absorbs light with depth.
local pi = math.pi
local ripple = param("ripple", { default = 1, min = 0, max = 2, help = "the height of the waves" })

local garden = world("garden", { sky = gradient { "#4c94e0", { 0.45, "#d8ecfc" } } })
garden:add(hemisphere_light { ground = "#908060", intensity = 1.5 })
garden:add(directional_light { name = "sun", position = { -2, 4, 3 }, intensity = 2 })

local tiles = texture { size = 64, paint = function(u, v)
  return math.min(u, v) < 0.08 and "#a09070" or "#f0e4c4"
end }
garden:add(plane { name = "bed", size = 16, rotation = { -pi / 2 - 0.16, 0, 0 }, position = { 0, -0.6, 0 },
                   texture = tiles, uv_scale = 28 })
garden:add(box { name = "bank", size = { 30, 3, 6 }, position = { 0, -1.3, -8 }, color = "#68a850" })
garden:add(cylinder { name = "post", radius = 0.16, height = 3, position = { -1.4, 0, -1.5 }, color = "#d04838" })
garden:add(sphere { name = "ball", radius = 0.5, color = "#ffd040", roughness = 0.4,
                    position = function(t) return { 0.9, 0.2 + 0.05 * math.sin(pi * t), -0.5 } end })

garden:add(plane {
  name = "water", size = 16, rotation = { -pi / 2, 0, 0 },
  shader = "water.frag", uniforms = { ripple = ripple, deep = "#0c6078" }, reach = 0.01,
})

path("shore", { eye = { 0, 1.9, 6.5 }, target = { 0, 0, -0.5 }, fov = 38, duration = 2, loop = true })
