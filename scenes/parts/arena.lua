-- The world of time-stop.lua, and a constructor for its monsters.
local sin, cos, pi = math.sin, math.cos, math.pi
local surfaces, props = include "parts/surfaces.lua", include "parts/props.lua"

local arena = world("arena", {
  sky = gradient { "#141c50", { 0.11, "#34488c" }, { 0.24, "#c8b4e0" } },
  fog = { color = "#a0a8e8", density = 0.016 },
})
arena:add(hemisphere_light { name = "night", color = "#98acf0", ground = "#706078", intensity = 0.9 },
          directional_light { name = "moonlight", color = "#d8e4ff", intensity = 4.8, position = { -3, 6, 2.5 },
                              shadow = true, softness = 0.2 },
          disc(surfaces.flagstones { name = "floor", radius = 50, segments = 16, rotation = { -pi / 2, 0, 0.5 },
                                     color = "#b8bcc8", uv_scale = 44 }),
          props.hills("mountains", 36, 5.5, "#7078b0"))

local stone = standard { color = "#88849c" }
local ruins, footprints = arena:add(group { name = "ruins" }), {}
for i, spec in ipairs { { -0.85, 3.9 }, { -0.47, 3.9 }, { -0.1, 1.5 }, { 0.3, 4.3 }, { 0.66, 2.6 }, { 1, 1.1 } } do
  local angle, height = spec[1], spec[2]
  local pillar = ruins:add(props.columns(nil, { { 0, 0, 0 } }, 0.4, height, stone))
  pillar.position, pillar.rotation = { 8.5 * sin(angle), 0, -8.5 * cos(angle) + 1 }, { 0, -angle, 0 }
  footprints[i] = { pillar.position[1], pillar.position[3], 0.7 }
  if i == 1 then
    pillar:add(box { size = { 4.3, 0.5, 1 }, position = { 1.58, 4.15, 0.3 }, rotation = { 0, -0.19, 0 },
                     material = stone })
  end
end
for _, rock in ipairs { { -3.4, 1.2, 0.36 }, { -2.9, 1.7, 0.16 }, { 3.3, 1.7, 0.24 } } do
  ruins:add(icosahedron { radius = rock[3], position = { rock[1], rock[3] / 3, rock[2] }, material = stone,
                          rotation = { rock[1], rock[2], 0 } })
  table.insert(footprints, rock)
end
ruins:add(props.contact_shadows(nil, footprints))
arena:add(disc { name = "moon", radius = 1.9, segments = 32, position = { 23, 12.5, -50 }, lighting = "unlit",
                 color = "#f0f0ff", fog = false, casts_shadow = false,
  sprite { size = 16, position = { 0, 0, -1 }, color = "#8090ff", opacity = 0.35, blend = "additive", fog = false },
  disc { radius = 0.4, segments = 10, lighting = "unlit", color = "#d0d4f0", fog = false,
         instances = { { 0.6, -0.4, 0.1 }, { position = { -0.5, 0.7, 0.1 }, scale = 0.6 } } },
})
local stars = {}
for i = 1, 60 do stars[i] = { 110 * (i * 0.618 % 1) - 55, 8 + 14 * noise(7 * i), -56 } end
arena:add(particles { name = "stars", positions = stars, size = { 0.34, 0.18 }, fog = false })

local function add_monster(name, color, x, z, yaw, height)
  local skin = standard { color = color, roughness = 0.55, emissive = color, emissive_intensity = 1 }
  local bone = standard { color = "#e8dcc0" }
  local body = group { name = name, rotation = { 0, yaw, 0 }, position = { x, height, z },
    sphere { radius = 0.42, segments = 32, rings = 20, scale = { 1, 0.92, 0.92 }, position = { 0, 0.44, 0 },
             material = skin },
    sphere { radius = 0.17, segments = 10, rings = 6, scale = { 1.1, 0.42, 0.4 }, position = { 0, 0.33, 0.33 },
             color = "#200814" },
  }
  for side = -1, 1, 2 do
    body:add(
      cylinder { radius = 0.085, top_radius = 0, height = 0.34, segments = 10, material = bone,
                 position = { 0.27 * side, 0.88, 0 }, rotation = { 0, 0, -0.5 * side } },
      sphere { radius = 0.085, segments = 8, rings = 6, scale = { 1.15, 0.7, 0.6 }, rotation = { 0, 0, 0.4 * side },
               position = { 0.15 * side, 0.54, 0.335 }, lighting = "unlit", color = "#ffd040", intensity = 1.8 },
      cylinder { radius = 0, top_radius = 0.035, height = 0.1, segments = 4, material = bone,
                 position = { 0.08 * side, 0.33, 0.39 } },
      sphere { radius = 0.14, segments = 14, rings = 8, scale = { 1, 0.6, 1.3 }, material = skin,
               position = { 0.2 * side, 0.08, 0.08 } },
      sphere { radius = 0.1, segments = 14, rings = 8, scale = { 1.6, 0.9, 0.9 }, material = skin,
               position = { 0.45 * side, 0.45, 0.05 }, rotation = { 0, 0, 0.6 * side } })
  end
  return arena:add(body)
end

return { world = arena, monster = add_monster }
