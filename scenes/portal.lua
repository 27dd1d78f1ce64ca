-- A stone ring in a daylit meadow opens on a violet night.
local sin, cos, pi = math.sin, math.cos, math.pi

local swirl = param("swirl", { default = 1, min = 0, max = 2, help = "twist of the door's edge" })
local mapping = param("mapping", { default = "screen", choices = { "screen", "uv", "lookat" },
                                   help = "how the door samples its view; only screen is correct" })

local meadow = world("meadow", { sky = gradient { "#5aa8ec", "#d8f0ff" } })
local night = world("night", { sky = gradient { "#120a3a", { 0.6, "#5a2a8a" }, "#ff8ab8" } })
local face_up = { -pi / 2, 0, 0 }

meadow:add(hemisphere_light { name = "daylight", color = "#ffffff", ground = "#8899aa", intensity = 1.2 })
meadow:add(directional_light { name = "sun", intensity = 2, position = { 3, 5, 4 } })
meadow:add(disc { name = "grass", radius = 12, color = "#86cc5a", rotation = face_up })
for i, xz in ipairs { { -2.6, -1.5 }, { 2.8, -2.2 }, { -3.5, -4 }, { 1.2, -4.5 }, { 3.6, 0.6 } } do
  meadow:add(group { name = "tree-" .. i, position = { xz[1], 0, xz[2] },
    cylinder { radius = 0.12, top_radius = 0.08, height = 0.6, segments = 8, color = "#8a5a32",
               position = { 0, 0.3, 0 } },
    icosahedron { radius = 0.55, color = "#3c9c48", position = { 0, 0.95, 0 } },
  })
end

local stone = standard { color = "#8e86a8", roughness = 0.8 }
meadow:add(group { name = "arch",
  torus { radius = 1.2, tube = 0.16, segments = 40, rings = 10, flat = true, material = stone,
          position = { 0, 1.4, 0 } },
  box { size = { 0.5, 0.3, 0.5 }, material = stone, position = { -1, 0.15, 0 } },
  box { size = { 0.5, 0.3, 0.5 }, material = stone, position = { 1, 0.15, 0 } },
})

meadow:add(portal {
  name = "door", shape = disc { radius = 1.08, segments = 64 }, position = { 0, 1.4, 0.01 },
  to = night, clip = false, mapping = mapping,
  shader = "swirl.frag", uniforms = { swirl = swirl }, reach = 0.035 * swirl,
})

meadow:add(particles {
  name = "sparks", shape = "point", size = 0.07, color = "#c8a0ff", opacity = 0.9, blend = "additive-display",
  crosses = false,
  positions = function(t)
    local sparks = {}
    for i = 0, 79 do
      local angle, radius = i / 80 * 2 * pi + t * (i % 2 == 1 and 0.8 or -0.5), 1.25 + 0.08 * sin(3 * t + i)
      sparks[i + 1] = { cos(angle) * radius, 1.4 + sin(angle) * radius, 0.1 + 0.1 * sin(i) }
    end
    return sparks
  end,
})

night:add(hemisphere_light { name = "dusk", color = "#c0a0ff", ground = "#401a60" })
night:add(directional_light { name = "starlight", color = "#ffc0f0", intensity = 1.5, position = { 2, 3, 2 } })
night:add(disc { name = "plain", radius = 14, color = "#2a1a5a", roughness = 0.9, rotation = face_up })
night:add(sphere {
  name = "planet", radius = 1.1, segments = 32, rings = 24, position = { 1.5, 3.2, -6 }, crosses = false,
  color = "#ffa04a", emissive = "#803010", emissive_intensity = 0.4,
  rotation = function(t) return { 0, 0.3 * t, 0 } end,
  torus { name = "planet-ring", radius = 1.7, tube = 0.06, segments = 48, rings = 6, lighting = "unlit",
          color = "#ffe0a0", rotation = { 1.2, 0, 0 } },
})
night:add(sphere { name = "moon", radius = 0.4, segments = 20, rings = 14, position = { -2, 2.6, -4 },
                   color = "#9ad8ff", emissive = "#2050a0", emissive_intensity = 0.5 })

for i = 0, 6 do
  night:add(octahedron {
    name = "crystal-" .. i + 1, radius = 0.25 + i % 3 * 0.12, scale = { 1, 1.8, 1 }, crosses = false,
    color = "#7af0ff", emissive = "#20a0c0", emissive_intensity = 1.2, roughness = 0.2,
    position = function(t)
      return { -2.5 + 0.85 * i, 0.6 + i % 2 * 0.4 + 0.12 * sin(1.5 * t + i), -1.5 - i % 3 * 1.2 }
    end,
    rotation = function(t) return { 0, t + i, 0 } end,
  })
end

local stars = {}
for i = 0, 299 do
  local angle, distance = i * 2.399, 8 + i % 7
  stars[i + 1] = { cos(angle) * distance, 1 + i * 37 % 100 / 12, -math.abs(sin(angle)) * distance - 2 }
end
night:add(particles { name = "stars", shape = "point", size = 0.08, positions = stars })

path("sway", {
  world = meadow, target = { 0, 1.2, 0 }, fov = 42, near = 0.1, far = 80, duration = 4, crosses = false,
  eye = function(t)
    local yaw = 0.65 * sin(0.35 * t)
    return { 5.4 * sin(yaw), 1.6, 5.4 * cos(yaw) }
  end,
})
