-- The scenes of tests/unit/test_stability.c. In the plane z = 0, one meter is one pixel of a 64x64 frame.
local pi = math.pi
local stage = world("stage", { sky = "#000000" })
local camera = { eye = { 0, 0, 1000 }, target = { 0, 0, 0 }, fov = math.deg(2 * math.atan(0.032)), near = 10,
                 far = 5000 }
local function unlit_plane(fields)
  fields.lighting = "unlit"
  return stage:add(plane(fields))
end
local cases = {}

-- Green wires on a quarter of the columns and an eighth of the rows, between red texels.
local function create_fence(wire_alpha, gap_alpha)
  return texture { size = 32, paint = function(u, v)
    if u % 0.5 < 0.125 or v < 0.125 then return 0, 1, 0, wire_alpha end
    return gap_alpha > 0 and 0 or 1, gap_alpha > 0 and 1 or 0, 0, gap_alpha
  end }
end

function cases.masks()
  local soft = create_fence(0.7, 0.4)
  local squares = { { texture = create_fence(1, 0) }, { texture = soft, cutoff = 0.6 },
                    { texture = soft, cutoff = 0.3 }, { texture = soft, cutoff = 0.8 },
                    { texture = create_fence(1, 0), blend = "alpha" }, { texture = create_fence(0.4, 0.4) },
                    { texture = create_fence(1, 0) } }
  for i, square in ipairs(squares) do
    square.size, square.uv_scale = 16, 16
    square.position = { (i - 1) % 4 * 16 - 24, 24 - (i - 1) // 4 * 16, 0 }
    unlit_plane(square)
  end
  unlit_plane { size = 16, uv_scale = 16, position = { 8, 8, -0.3 }, texture = squares[7].texture }
end

-- The sphere moves by a pixel in each second.
function cases.glint()
  stage:add(sphere { radius = 24, metalness = 1, roughness = 0, position = function(t) return { t, 0.7 * t, 0 } end },
            directional_light { position = { 0.3, 1, param("light_z", { default = 1 }) }, intensity = 0.1 })
end

-- A mirror floor at a grazing angle, with a point light or a sun. The highlight moves by a pixel in each second.
function cases.streak()
  local is_point = param("point", { default = false })
  stage:add(plane { size = 1000, rotation = { -pi / 2, 0, 0 }, metalness = 1, roughness = 0 },
            is_point and point_light { position = { 0, 1, -10 }, intensity = 0.4 }
              or directional_light { position = { 0, 1, -10 }, intensity = 0.001 })
  camera = { eye = { 0, 1, 10 }, fov = math.deg(2 * math.atan(0.32)),
             target = function(t) return { 0.1 * t, 0.07 * t, 0 } end }
end

function cases.bloom()
  local size = param("extent", { default = 1 })
  unlit_plane { size = size, position = { size / 2, size / 2, 0 }, intensity = 1000 }
  stage:add(plane { size = 2, position = { -20, 20, 0 }, shader = "nan.frag" }, bloom { strength = 0.5 })
end

-- Slivers with opposite normals, contrasting vertex colors and constant UVs, which are edge-on in part.
function cases.slivers()
  local positions, normals, colors, uvs, triangles = {}, {}, {}, {}, {}
  for i = 0, 3 * 400 - 1 do
    local index, corner = i // 3, i % 3
    local x, y = 60 * math.random() - 30, index % 60 - 30 + 0.125 + 0.25 * (index % 4)
    positions[i + 1] = { x, y + (corner - 1) * 0.01, index % 2 * corner * 20 }
    normals[i + 1], uvs[i + 1] = { 0, 0, corner - 1 + (corner == 1 and 1e-9 or 0) }, { 0, 0 }
    colors[i + 1] = { corner / 2, corner % 2, 0 }
    triangles[index + 1] = { 3 * index + 1, 3 * index + 2, 3 * index + 3 }
  end
  stage:add(hemisphere_light { intensity = pi, ground = "#ffffff" },
            mesh { positions = positions, normals = normals, colors = colors, uvs = uvs, triangles = triangles,
                   double_sided = true, normal_texture = texture { size = 2, paint = function(u) return u end } })
end

-- Six panes, which each transmit 0.96 × 0.8 of the light; and a tinted box inside a clear one of the same object.
function cases.glass()
  unlit_plane { size = { 100, 50 }, position = { 0, 25, -100 } }
  local glass = standard { transmission = 1, roughness = 0 }
  for i = 1, 6 do
    stage:add(plane { size = { 20, 50 }, position = { -16, 0, 2 * i }, material = glass, color = { 0.8, 0.8, 0.8 } })
  end
  stage:add(box { size = { 20, 50, 20 }, position = { 16, 0, 0 }, material = glass,
                  instances = { { scale = 0.5, color = { 1, 0.5, 1 } }, {} } })
end

function cases.focus()
  local stripes = texture { size = 8, filter = "nearest", paint = function(u) return math.floor(8 * u) % 2 end }
  unlit_plane { size = 16, texture = stripes, opacity = 0.9 }
  stage:add(depth_of_field { focus = 1000, blur = 0.05 })
end

function cases.ground()
  stage:add(plane { size = param("extent", { default = 1000 }), rotation = { -pi / 2, 0, 0 } },
            box { position = { 0, 0.5, 0 } },
            param("point", { default = false }) and point_light { position = { 3, 4, 2 }, intensity = 80, shadow = true }
              or directional_light { position = { 3, 4, 2 }, intensity = 3, shadow = true })
  camera = { eye = { -2, 2.5, 3 }, target = { 0, 0, 0 } }
end

function cases.room()
  stage:add(directional_light { position = { 3, 4, 2 }, intensity = 6, shadow = true, softness = 0.1 },
            plane { size = 20, rotation = { -pi / 2, 0, 0 } },
            box { size = { 0.1, 3, 6 }, instances = { { -3, 1.5, 0 }, { 3, 1.5, 0 } } },
            box { size = { 6, 3, 0.1 }, instances = { { 0, 1.5, -3 }, { 0, 1.5, 3 } } },
            box { size = { 6.1, 0.1, 6.1 }, position = { 0, 3, 0 } })
  camera = { eye = { -2, 1.5, -2 }, target = { 3, 0, 3 }, fov = 25 }
end

-- The bar fills the frame, and is halfway through the portal.
function cases.cut()
  local entry = stage:add(portal { shape = disc { radius = 2 } })
  link(entry, stage:add(portal { shape = disc { radius = 2 }, position = { 20, 0, 0 }, rotation = { 0, pi, 0 } }))
  stage:add(box { size = { 0.5, 1, 4 }, lighting = "unlit", position = function(t) return { 0, 0, 0.1 - t } end })
  camera = { eye = { -2, 0.9, 1.5 }, target = { -0.25, 0, 0 }, fov = 10, roll = 0.3 }
end

-- The portals shade both halves of the bar, which shows only its emission.
function cases.shaded_cut()
  local entry = stage:add(portal { shape = disc { radius = 4 }, double_sided = true })
  link(entry, stage:add(portal { shape = disc { radius = 4 }, position = { 20, 0, 0 }, double_sided = true }))
  stage:add(box { size = { 0.5, 1, 2 }, emissive = "#ffffff", position = function(t) return { 0, 0, 0.1 - t } end },
            directional_light { position = { -1, 1, -1 }, intensity = 3, shadow = true, softness = 0.04 })
  camera = { eye = { -2, 0.9, 1.5 }, target = { -0.25, 0, 0 }, fov = 10, roll = 0.3 }
end

cases[param("case", { default = "masks" })]()
path("view", camera)
