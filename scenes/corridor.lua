-- Two linked portals face each other, and make one room an infinite corridor.
local pi, sin = math.pi, math.sin
local doorway, surfaces, props = include "parts/doorway.lua", include "parts/surfaces.lua", include "parts/props.lua"

local depth = param("depth", { default = 8, min = 1, max = 32, integer = true, help = "levels of recursion" })

local room = world("room", { sky = "#141c38", fog = { color = "#5080b0", density = 0.022 } })
room:add(hemisphere_light { name = "glow", color = "#90b0f0", ground = "#806050", intensity = 1.1 },
         spot_light { name = "lamp", color = "#d8ecff", intensity = 46, position = { 0, 3.45, 0 },
                      target = { 0, 0, 0 }, angle = 0.82, penumbra = 0.6, shadow = true, softness = 0.04 },
         box { name = "skylight", size = { 0.7, 0.06, 1.9 }, position = { 0, 3.57, 0 }, lighting = "unlit",
               color = "#d8ecff", intensity = 3 })

local function create_wall(position, yaw)
  return plane(surfaces.bricks { size = { 6, 3.6 }, position = position, rotation = { 0, yaw, 0 },
                                 uv_scale = { 4, 2.4 }, color = "#a09ca4" })
end
room:add(group { name = "walls",
  plane(surfaces.chequers { size = 6, rotation = { -pi / 2, 0, 0 }, uv_scale = 4, color = "#b8b8c0",
                            roughness = 0, ior = 1.9, reflection = true }),
  plane { size = 6, rotation = { pi / 2, 0, 0 }, position = { 0, 3.6, 0 }, color = "#585c70" },
  create_wall({ -3, 1.8, 0 }, pi / 2), create_wall({ 3, 1.8, 0 }, -pi / 2),
  create_wall({ 0, 1.8, -3 }, 0), create_wall({ 0, 1.8, 3 }, pi),
})
room:add(plane { name = "runner", size = { 1.3, 6 }, rotation = { -pi / 2, 0, 0 }, position = { 0, 0.01, 0 },
                 color = "#8c1c28" },
         props.columns("columns", { { -2.2, 0, -0.9 }, { 2.2, 0, -0.9 } }, 0.2, 3.6, standard { color = "#b8b0a8" }),
         props.contact_shadows("contact-shadows", { { -2.2, -0.9, 0.34 }, { 2.2, -0.9, 0.34 } }))
for side = -1, 1, 2 do
  local function create_firelight(z)
    return point_light { color = "#ff9848", range = 5, position = { 0, 0.1, z },
                         intensity = function(t) return 4.5 + 0.4 * sin(3 * pi * t + side) end }
  end
  -- The second light is the next room's, so that the floor is lit equally on both sides of the door.
  room:add(group { name = side < 0 and "left-torch" or "right-torch", position = { 2.15 * side, 1.9, -2.8 },
    cylinder { radius = 0.03, top_radius = 0.11, height = 0.36, segments = 6, flat = true, color = "#382c28",
               position = { 0, -0.25, 0 } },
    props.flame({ 0, -0.12, 0 }, 0.62, side), create_firelight(0.55), create_firelight(6.55),
  })
end

local function add_door(name, z, yaw)
  return room:add(doorway { name = name, width = 3, height = 2.8, color = "#c08c40", depth = depth,
                            position = { 0, 1.4, z }, rotation = { 0, yaw, 0 } })
end
link(add_door("far-door", -3, 0), add_door("near-door", 3, pi))

-- The gem moves in a straight line, and wraps through the link every four seconds.
room:add(octahedron { name = "gem", radius = 0.34, color = "#30d0b0", emissive = "#087058", roughness = 0.3,
                      position = function(t) return { -0.7, 1.2 + 0.25 * sin(pi * t), -0.5 - 1.5 * t } end,
                      rotation = function(t) return { 0.4, pi * t / 2, 0 } end })

path("peer", { world = room, duration = 4, loop = true, fov = 55, far = 300, target = { 0, 0.9, -9 },
               eye = function(t) return { 0.55 + 0.3 * sin(pi * t / 2), 1.65, 2.6 } end })
