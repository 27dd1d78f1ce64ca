-- Stonework as meshes, whose joints stay sharp at any resolution. Each stone has its own tint.
local surfaces = include "parts/surfaces.lua"
local sin, cos, pi = math.sin, math.cos, math.pi
local masonry = {}

local function create_mesh(fields)
  fields.positions, fields.uvs, fields.colors, fields.triangles, fields.flat = {}, {}, {}, {}, true
  return mesh(surfaces.mottled(fields))
end

-- `shade` is a gray value, or nil for a random tint. `faces` index into `points`.
local function add_stone(stones, points, faces, shade)
  local first = #stones.positions
  local tone, warmth = shade or 0.55 + 0.6 * noise(1.7 * first), 0.2 * noise(2.3 * first, 5)
  for i, point in ipairs(points) do
    stones.positions[first + i] = point
    stones.uvs[first + i] = { 1.3 * point[1] + 0.37 * first, 1.3 * (point[2] + point[3]) }
    stones.colors[first + i] = { tone, tone * (1 - warmth / 2), tone * (1 - warmth) }
  end
  for _, face in ipairs(faces) do
    table.insert(stones.triangles, { first + face[1], first + face[2], first + face[3], first + face[4] })
  end
end

-- Flagstones at height 0 on a bed of mortar, from -half_size to half_size along X and Z.
function masonry.paving(fields, half_size)
  local stones, depth, gap = create_mesh(fields), 0.56, 0.013
  local function add_slab(x0, x1, z0, z1, y, shade)
    add_stone(stones, { { x0, y, z1 }, { x1, y, z1 }, { x1, y, z0 }, { x0, y, z0 } }, { { 1, 2, 3, 4 } }, shade)
  end
  for row = 0, math.ceil(2 * half_size / depth) do
    local x, z = -half_size - noise(3 * row), row * depth - half_size
    while x < half_size do
      local next_x = x + 0.5 + 0.7 * noise(4 * x, 3 * row)
      add_slab(x + gap, next_x - gap, z + gap, z + depth - gap, 0)
      x = next_x
    end
  end
  add_slab(-half_size, half_size, -half_size, half_size, -0.003, 0.25)
  return stones
end

local block_faces = { { 1, 2, 3, 4 }, { 8, 7, 6, 5 }, { 1, 5, 6, 2 }, { 2, 6, 7, 3 }, { 3, 7, 8, 4 }, { 4, 8, 5, 1 } }

-- A round arch in XY that stands on y = 0. The opening has this `radius`, and curves from `spring_height` up.
function masonry.arch(fields, radius, spring_height)
  local stones = create_mesh(fields)
  local function add_block(outline, half_depth)
    local points = {}
    for i, xy in ipairs(outline) do
      points[i], points[i + 4] = { xy[1], xy[2], half_depth }, { xy[1], xy[2], -half_depth }
    end
    add_stone(stones, points, block_faces)
  end
  for i = 0, 10 do
    local outer, from, to = radius + (i == 5 and 0.5 or 0.34 + i % 2 * 0.05), pi * i / 11, pi * (i + 1) / 11
    local function get_point(distance, angle)
      return { distance * cos(angle), spring_height + distance * sin(angle) }
    end
    add_block({ get_point(radius, from), get_point(outer, from), get_point(outer, to), get_point(radius, to) },
              i == 5 and 0.26 or 0.19 + i % 2 * 0.025)
  end
  for i = 0, 9 do
    local course, width = i // 2, i // 2 % 2 == 0 and 0.44 or 0.33
    local x, bottom, top = i % 2 == 0 and radius or -radius - width, spring_height * course / 5,
                           spring_height * (course + 1) / 5
    add_block({ { x, bottom }, { x + width, bottom }, { x + width, top }, { x, top } }, 0.225 - course % 2 * 0.03)
  end
  return stones
end

return masonry
