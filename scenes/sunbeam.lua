-- Sunlight enters a dark crypt through a freestanding door that is linked to a gate in a grove.
local pi, sin, cos = math.pi, math.sin, math.cos
local surfaces, props, masonry = include "parts/surfaces.lua", include "parts/props.lua", include "parts/masonry.lua"
local face_up = { -pi / 2, 0, 0 }

local passes_light = param("passes_light", { default = true, help = "the sun shines through the door" })

-- The gate and its surroundings are rotated and scaled relative to the crypt.
local gate_yaw, gate_scale = 1.1, 1.5
local beam = { -0.2, 0.68, -1 } -- the direction toward the sun, in the crypt's space
local sun = { beam[1] * cos(gate_yaw) + beam[3] * sin(gate_yaw), beam[2],
              beam[3] * cos(gate_yaw) - beam[1] * sin(gate_yaw) }

local grove = world("grove", { fog = { color = "#ffe2b0", density = 0.006 }, sky = { shader = "parts/clouds.frag",
  uniforms = { zenith = "#58a0f0", horizon = rgb("#ffe6b8", 1.3), cloud = rgb("#fff4e0", 1.5), glow = { 3, 2.2, 1.2 },
               sun = sun } } })
grove:add(hemisphere_light { name = "daylight", color = "#d8e4ff", ground = "#c0a860", intensity = 2.6 },
          directional_light { name = "sun", color = "#ffd8a0", intensity = 13, position = sun, shadow = true,
                              softness = 0.03 },
          disc(surfaces.mottled { name = "grass", radius = 200, segments = 16, rotation = face_up, uv_scale = 40,
                                  color = "#607830" }),
          props.hills("hills", 110, 26, "#607858"))
local yard = grove:add(group { rotation = { 0, gate_yaw, 0 }, scale = gate_scale })
yard:add(props.trees("trees", { { -5.2, -5, 0.9 }, { -4.4, -13, 1.2 }, { -11, -17, 1.4 }, { -7.5, -19, 0.9 },
                                { -12, -30, 1.5 } }, "#c8a028", "#d86020"))
yard:add(octahedron { name = "kite", scale = { 0.2, 0.3, 0.2 }, color = "#e04838", roughness = 0.4,
                      position = function(t) return { -0.5 + 0.5 * cos(pi * t / 3), 2.1 + 0.2 * sin(pi * t), -1.2 } end,
                      rotation = function(t) return { 0, pi * t / 3, 0 } end })

local outline = { { 0.85, 0 } }
for i = 0, 12 do outline[#outline + 1] = { 0.85 * cos(pi * i / 12), 2 + 0.85 * sin(pi * i / 12) } end
outline[#outline + 1] = { -0.85, 0 }
local function create_arch(name, yaw)
  return portal { name = name, shape = polygon { points = outline }, rotation = { 0, yaw, 0 },
    passes_light = passes_light, masonry.arch({ color = "#e0d0b8" }, 0.83, 2) }
end

local crypt = world("crypt", { sky = "#06080e", fog = { color = "#101828", density = 0.03 } })
link(crypt:add(create_arch("door", 0)), yard:add(create_arch("gate", pi)))
crypt:add(hemisphere_light { name = "gloom", color = "#98b0d8", ground = "#706060", intensity = 1.9 },
          point_light { name = "bounce", color = "#ffc890", intensity = passes_light and 6 or 0,
                        position = { 0.7, 1.2, 2.6 } },
          masonry.paving({ name = "floor", color = "#b0a898", roughness = 0.7, casts_shadow = false }, 6.5),
          plane(surfaces.bricks { name = "back-wall", size = { 20, 8 }, position = { 0, 4, -4.5 }, uv_scale = { 10, 4 },
                                  color = "#8c8c98" }),
          plane(surfaces.bricks { name = "side-wall", size = { 20, 8 }, position = { -6, 4, 0 }, uv_scale = { 10, 4 },
                                  rotation = { 0, pi / 2, 0 }, color = "#8c8c98" }),
          props.columns("columns", { { -3.2, 0, -2.6 }, { 2.9, 0, -2.6 }, { -3.2, 0, 1.4 } }, 0.36, 6,
                        standard { color = "#908c90" }))
crypt:add(group { name = "altar", position = { -0.05, 0, 2 },
  props.columns(nil, { { 0, 0, 0 } }, 0.13, 0.62, standard { color = "#a89c88" }),
  lens { name = "orb", shape = sphere { radius = 0.2 }, position = { 0, 0.82, 0 }, ior = 1.5, specular = 0 } })
local footprints = { { -3.2, -2.6, 0.62 }, { 2.9, -2.6, 0.62 }, { -3.2, 1.4, 0.62 }, { -0.05, 2, 0.2 },
                     { -1.05, 0, 0.3 }, { 1.05, 0, 0.3 } }
for _, rock in ipairs { { -1.5, 0.7, 0.22 }, { -1.15, 1.05, 0.1 }, { 1.7, 0.3, 0.17 }, { 2.3, 3.4, 0.12 } } do
  crypt:add(icosahedron { radius = rock[3], position = { rock[1], rock[3] / 2, rock[2] }, rotation = rock,
                          color = "#908880" })
  table.insert(footprints, rock)
end
crypt:add(props.contact_shadows("contact-shadows", footprints))
for i, xz in ipairs { { -5.7, -2.4 }, { 0.9, -4.2 } } do
  crypt:add(group { name = "torch-" .. i, position = { xz[1], 1.9, xz[2] },
    cylinder { radius = 0.04, top_radius = 0.14, height = 0.45, segments = 6, flat = true, color = "#504844" },
    props.flame({ 0, 0.16, 0 }, 0.75, i),
    point_light { color = "#ff9848", range = 4.5, position = { 0.2, 0.5, 0.3 },
                  intensity = function(t) return 4.5 + 0.4 * sin(3 * pi * t + i) end } })
end

-- Haze and dust make the beam visible. The shaft mesh extrudes the door's outline along the beam to the floor.
local shaft = mesh { name = "shaft", positions = {}, uvs = {}, triangles = {}, visible = passes_light,
                     double_sided = true, shader = "parts/shaft.frag", color = rgb("#ffc888", 0.85),
                     blend = "additive" }
for i, point in ipairs(outline) do
  local distance, u = (point[2] + 0.01) / beam[2], 0.5 * math.atan(point[1], point[2] - 1)
  shaft.positions[2 * i - 1], shaft.uvs[2 * i - 1] = { point[1], point[2], 0 }, { u, 0 }
  shaft.positions[2 * i], shaft.uvs[2 * i] = { point[1] - distance * beam[1], 0, -distance * beam[3] }, { u, 1 }
  shaft.triangles[i - 1] = i > 1 and { 2 * i - 3, 2 * i - 2, 2 * i, 2 * i - 1 } or nil
end
crypt:add(shaft, group { name = "dust", visible = passes_light, look_at = beam,
  emitter { position = { 0, 1.4, -0.2 }, extent = { 0.7, 0.8, 1.1 }, rate = 18, life = 4, warmup = 4, speed = 0.06,
            size = 0.02, color = rgb("#ffd8a0", 2), opacity = { 0, 1, 1, 0 }, blend = "additive" } })
crypt:add(bloom { name = "bloom", strength = 0.55, threshold = 0.7, radius = 0.2 })

path("linger", { world = crypt, duration = 6, fov = 46, far = 400, target = { -0.1, 1.25, 1 },
                 eye = function(t) return { 3.3 + 0.6 * sin(pi * t / 3), 1.6, 5.5 } end })
