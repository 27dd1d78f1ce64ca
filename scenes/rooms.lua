-- Portals join a hall, a garden, a tower and a giant table into a non-Euclidean space.
local pi, sin, cos = math.pi, math.sin, math.cos
local doorway, surfaces, props = include "parts/doorway.lua", include "parts/surfaces.lua", include "parts/props.lua"
local face_up = { -pi / 2, 0, 0 }

local function create_world(name, sky, fog, ambient, sun)
  sky.sun = sun.position
  local result = world(name, { sky = { shader = "parts/clouds.frag", uniforms = sky },
                               fog = { color = sky.horizon, density = fog } })
  ambient.name, sun.name, sun.shadow, sun.softness = name .. "-light", name .. "-sun", true, sun.softness or 0.04
  result:add(hemisphere_light(ambient), directional_light(sun))
  return result
end

local hall = create_world("hall", { zenith = "#3868c0", horizon = "#e8c8a8", cloud = "#ffe8d0", glow = "#ffd8a0" },
                          0.004, { color = "#b8c4f0", ground = "#b08060", intensity = 1.1 },
                          { color = "#ffdcb0", intensity = 3.4, position = { 5, 4, 1.6 } })
hall:add(plane(surfaces.chequers { name = "hall-floor", size = 40, rotation = face_up, uv_scale = 20, color = "#d0b898",
                                   roughness = 0, ior = 1.8, reflection = true }),
         box { name = "carpet", size = { 1.8, 0.02, 15 }, position = { 0, 0, 7.5 }, color = "#981c2c" },
         plane(surfaces.bricks { name = "hall-wall", size = { 40, 10 }, position = { 0, 5, -4 }, uv_scale = { 20, 5 },
                                 color = "#c89878" }))
local columns, footprints = {}, { { -0.88, 0, 0.14 }, { 0.88, 0, 0.14 } }
for i = 0, 9 do
  local x, z = i % 2 * 6.4 - 3.2, 3 * (i // 2) - 2.5
  columns[i + 1], footprints[i + 3] = { x, 0, z }, { x, z, 0.55 }
end
hall:add(props.columns("columns", columns, 0.32, 6, standard { color = "#e8dcc4" }),
         props.contact_shadows("contact-shadows", footprints))
for side = -1, 1, 2 do
  hall:add(polygon { name = side < 0 and "left-banner" or "right-banner", position = { 5.2 * side, 2, -3.85 },
                     points = { { 0, -0.5 }, { 0.6, 0 }, { 0.6, 3.5 }, { -0.6, 3.5 }, { -0.6, 0 } }, color = "#204880",
    disc { radius = 0.35, segments = 4, position = { 0, 0.7, 0.01 }, color = "#e8b040" } })
end

local garden = create_world("garden", { zenith = "#3078e0", horizon = "#c8e4f8", cloud = "#ffffff", glow = "#fff4e0" },
                            0.006, { color = "#c8dcff", ground = "#709060", intensity = 1.4 },
                            { color = "#fff0d0", intensity = 3, position = { -2, 5, 4 } })
garden:add(disc(surfaces.mottled { name = "lawn", radius = 150, segments = 24, rotation = face_up, uv_scale = 50,
                                   color = "#68a840" }),
           plane(surfaces.flagstones { name = "paving", size = { 7, 1.6 }, position = { 13.5, 0.01, 0 },
                                       rotation = face_up, uv_scale = { 4.4, 1 }, color = "#e0d4b8" }),
           props.hills("hills", 100, 22, "#588878"),
           props.trees("trees", { { 15.5, -3.2, 0.9 }, { 15, 3.2, 1 }, { 21, -4.5, 1.2 }, { 23, 3.5, 1.1 },
                                  { 29, -1.8, 1.3 }, { 8, 4, 1 }, { 12, 7, 1.1 }, { 30, 11, 1.4 }, { 33, -12, 1.5 } },
                       "#2c8040", "#90b838"))
local bushes, flowers = {}, {}
for i = 0, 11 do
  local x, z = 11 + i // 2 * 1.15, i % 2 * 3 - 1.5
  bushes[i + 1] = { position = { x, 0.14, z }, rotation = { i, 2 * i, 0 }, scale = 0.8 + 0.4 * noise(3 * i) }
  for j = 1, 3 do
    flowers[#flowers + 1] = { position = { x + 0.24 * cos(2.1 * j + i), 0.4, z + 0.24 * sin(2.1 * j + i) },
                              color = ({ "#ff6890", "#ffd850", "#ffffff" })[i % 3 + 1] }
  end
end
garden:add(icosahedron { name = "bushes", radius = 0.36, color = "#388040", instances = bushes },
           octahedron { name = "flowers", radius = 0.06, instances = flowers })

local tower = create_world("tower", { zenith = "#303078", horizon = "#ffb080", cloud = "#f08888", glow = "#ffb060" },
                           0.014, { color = "#b098e0", ground = "#a06070", intensity = 1.3 },
                           { color = "#ffb070", intensity = 4, position = { 4, 1.5, -3 } })
local posts = {}
for i = 0, 15 do posts[i + 1] = { i % 2 * 2.3 - 1.15, 12.35, 1 - 1.3 * (i // 2) } end
tower:add(group { name = "bridge",
  box(surfaces.flagstones { size = { 2.6, 0.5, 10 }, position = { 0, 11.75, -3.5 }, uv_scale = { 1.5, 6 },
                            color = "#b0a0b0" }),
  box { size = { 0.2, 0.7, 0.2 }, color = "#a898a8", instances = posts },
  box { size = { 0.26, 0.1, 9.6 }, color = "#a898a8", instances = { { -1.15, 12.75, -3.55 }, { 1.15, 12.75, -3.55 } } },
})
local spires = tower:add(group { name = "spires" })
for i, xz in ipairs { { -6, -12 }, { 7, -19 }, { -12, -24 }, { 3.5, -30 }, { 17, -32 } } do
  spires:add(group { position = { xz[1], 12 + i % 3, xz[2] }, rotation = { 0, i, 0 },
    cylinder(surfaces.bricks { radius = 1.2, height = 30, segments = 8, flat = true, position = { 0, -14, 0 },
                               uv_scale = { 4, 16 }, color = "#c0b0c0" }),
    cylinder { radius = 1.2, top_radius = 1.55, height = 0.6, segments = 8, flat = true, position = { 0, 1.2, 0 },
               color = "#a898a8" },
    cylinder { radius = 1.7, top_radius = 0, height = 3.6, segments = 8, flat = true, position = { 0, 3.3, 0 },
               color = "#a03858" },
    box { size = { 0.3, 0.7, 2.42 }, lighting = "unlit", color = "#ffc060", intensity = 1.5,
          instances = { { 0, 0, 0 }, { position = { 0, -2, 0 }, rotation = { 0, pi / 2, 0 } } } },
  })
end

local table_top = create_world("table",
                               { zenith = "#5890c8", horizon = "#d8e8e0", cloud = "#ffffff", glow = "#fff4e0" },
                               0.001, { color = "#e0ecff", ground = "#c09868", intensity = 1.3 },
                               { color = "#fff0d8", intensity = 2.6, position = { 4, 4, 1.5 }, softness = 0.015 })
table_top:add(box(surfaces.planks { name = "board", size = { 6, 0.1, 6 }, position = { 0, -0.05, -2 },
                                    uv_scale = { 3, 1.5 }, color = "#d8a060", roughness = 0.5 }))
for i, color in ipairs { "#305880", "#a03830", "#d0a050" } do
  table_top:add(box { name = "book-" .. i, size = { 1.3 - 0.1 * i, 0.2, 0.9 }, position = { -1.7, 0.2 * i - 0.1, -3.2 },
                      rotation = { 0, 0.25 * i, 0 }, color = color,
    box { size = { 1.32 - 0.1 * i, 0.15, 0.88 }, position = { 0, 0, 0.02 }, color = "#f0e8d0" } })
end
table_top:add(sphere { name = "apple", radius = 0.3, segments = 24, rings = 16, position = { -0.45, 0.29, -2 },
                       color = "#d82828", roughness = 0.4,
  cylinder { radius = 0.015, height = 0.16, segments = 6, position = { 0, 0.34, 0 }, color = "#503018" } })
table_top:add(cylinder { name = "mug", radius = 0.26, height = 0.62, segments = 24, position = { 0.5, 0.31, -2.5 },
                         color = "#f4f4ec",
  torus { radius = 0.17, tube = 0.04, segments = 20, rings = 8, position = { 0.29, 0, 0 }, color = "#f4f4ec" } })
table_top:add(box { name = "block", size = 0.26, position = { 0.35, 0.13, -1.5 }, rotation = { 0, 0.6, 0 },
                    color = "#3878d8" })

-- The three links rotate, raise and scale the camera. Each door is 7 m beyond the previous exit.
link(hall:add(doorway { name = "hall-door", color = "#ffc040", position = { 0, 1.3, 0 } }),
     garden:add(doorway { name = "garden-gate", color = "#ffc040", position = { 10, 1.3, 0 },
                          rotation = { 0, pi / 2, 0 } }))
link(garden:add(doorway { name = "garden-door", color = "#e85890", position = { 17, 1.3, 0 },
                          rotation = { 0, -pi / 2, 0 } }),
     tower:add(doorway { name = "tower-gate", color = "#e85890", position = { 0, 13.3, 0 }, rotation = { 0, pi, 0 } }))
link(tower:add(doorway { name = "tower-door", color = "#40d0c0", position = { 0, 13.3, -7 } }),
     table_top:add(doorway { name = "table-gate", color = "#40d0c0", position = { 0, 0.26, 0 },
                             rotation = { 0, pi, 0 }, scale = 0.2 }))

-- A beam slides through two hoops, one of which is rotated about all three axes.
local function add_hoop(name, position, rotation)
  return hall:add(portal { name = name, shape = disc { radius = 0.46, segments = 32 }, position = position,
                           rotation = rotation, double_sided = true, depth = 2,
    torus { radius = 0.48, tube = 0.05, segments = 64, rings = 12, color = "#80d0ff", emissive = "#104060",
            roughness = 0.3 } })
end
link(add_hoop("left-hoop", { -1.9, 1, 1.6 }, { 0, 0.9, 0 }),
     add_hoop("right-hoop", { 1.8, 2.1, 0.8 }, { 0.7, -0.8, 0.4 }))
hall:add(box { name = "beam", size = { 0.2, 0.2, 1.3 }, color = "#48b0a0", rotation = { 0, 0.9, 0 },
  position = function(t)
    local offset = 0.3 + 0.9 * sin(1.4 * t + 3)
    return { -1.9 + offset * sin(0.9), 1, 1.6 + offset * cos(0.9) }
  end,
})

-- Camera paths are in the hall's space; each link that the camera crosses transforms the rest of the path.
local function declare_path(name, duration, start_z, end_z, direction_xz)
  local function get_eye(t) return { 0.15 * sin(0.9 * t), 1.6, mix(start_z, end_z, t / duration) } end
  path(name, { world = hall, duration = duration, fov = 55, near = 0.05, eye = get_eye, target = function(t)
    local position = get_eye(t)
    return { position[1] + direction_xz[1], position[2] - 0.06, position[3] + direction_xz[2] }
  end })
end
declare_path("walk", 9, 6, -16.5, { 0, -1 })
declare_path("backwards", 2, 1.5, -2.5, { 0, 1 })
declare_path("sideways", 2, 1.5, -2.5, { 1, 0 })
declare_path("slow", 2, 0.01, -0.01, { 0.6, -1 })
