-- The creatures of window.lua: a 10 x 10 grid that faces the origin. Each has its own coat, size and pose.
local sin, cos, pi, abs = math.sin, math.cos, math.pi, math.abs

-- A pale coat, which each instance tints, with a face at u = 0.25 and a white patch at u = 0.75.
local coat = texture { size = { 192, 96 }, paint = function(u, v)
  local x, y = abs(u % 0.5 - 0.25) * 2 * pi, (v - 0.5) * pi
  local function get_disc_mask(center_x, center_y, radius)
    return smoothstep(radius + 0.025, radius - 0.025, math.sqrt((x - center_x) ^ 2 + (y - center_y) ^ 2))
  end
  if x > 1.1 then return 0.5 end
  if u > 0.5 then return mix(0.5, 1, get_disc_mask(0, 0, 0.7)) end
  local gray = mix(0.5, 1, get_disc_mask(0.36, -0.5, 0.56))
  gray = mix(gray, 0.01, math.max(get_disc_mask(0.42, 0.1, 0.15), get_disc_mask(0, -0.17, 0.085)))
  return mix(gray, 1, get_disc_mask(0.38, 0.16, 0.045))
end }

-- Each part is an ellipsoid: its center, its radii, and the u that faces +Z. A part without that u is a plain detail.
local function create_mesh(parts, segment_count, instances)
  local result = mesh { positions = {}, normals = {}, uvs = {}, triangles = {}, texture = coat, instances = instances }
  for _, part in ipairs(parts) do
    local center, radii, front_u = table.unpack(part)
    local columns = front_u and segment_count or segment_count // 2
    local rows, first = columns * 2 // 3, #result.positions + 1
    for i = 0, (columns + 1) * (rows + 1) - 1 do
      local u, v = i % (columns + 1) / columns, i // (columns + 1) / rows
      local x, y, z = -sin(2 * pi * u) * sin(pi * v), -cos(pi * v), -cos(2 * pi * u) * sin(pi * v)
      local index = first + i
      result.positions[index] = { center[1] + x * radii[1], center[2] + y * radii[2], center[3] + z * radii[3] }
      result.normals[index] = { x / radii[1], y / radii[2], z / radii[3] }
      result.uvs[index] = front_u and { front_u + clamp(u - 0.5, -0.25, 0.25), v } or { 0, 0.5 }
      if u < 1 and v < 1 then
        table.insert(result.triangles, { index, index + 1, index + columns + 2, index + columns + 1 })
      end
    end
  end
  return result
end

local body = { { { 0, 0.46, 0 }, { 0.44, 0.5, 0.42 }, 0.75 }, { { 0.42, 0.5, -0.36 }, { 0.2, 0.42, 0.2 } } }
local head = { { { 0, 0.22, 0.06 }, { 0.48, 0.4, 0.42 }, 0.25 } }
for side = -1, 1, 2 do
  table.insert(body, { { 0.24 * side, 0.07, 0.3 }, { 0.16, 0.11, 0.24 } })
  table.insert(head, { { 0.27 * side, 0.68, 0 }, { 0.14, 0.32, 0.08 } })
end
local coats = { rgb("#ff9038", 1.5), rgb("#fff0dc", 1.3), rgb("#c87850", 1.3), rgb("#ffc860", 1.4),
                rgb("#a8a4c0", 1.3) }

-- Returns the instances of the bodies or the heads from `first` to `last`. The motion repeats every 8 seconds.
local function get_instances(first, last, is_head, t)
  local instances = {}
  for i = first, last do
    local x, z, size = 4 * (i % 10) - 18, -4 * (i // 10) - 6, 0.85 + 0.55 * noise(5.3 * i)
    local hop = t and 0.35 * math.max(sin(pi * t * (1 + i % 2 / 2) + 2 * i), 0) ^ 2 or 0
    local tilt = is_head and 0.3 * sin(2.4 * i + pi * (t or 0) / 2) or 0
    table.insert(instances, { position = { x, hop + (is_head and 0.9 * size or 0), z }, scale = size,
                              rotation = { 0, math.atan(-x, -z) + tilt * cos(i), tilt },
                              color = coats[(3 * i + i // 10 * 2) % #coats + 1] })
  end
  return instances
end

-- Only the first two rows move, so that the shadows of the others stay cached.
local creatures = group { name = "creatures", crosses = false }
for _, parts in ipairs { body, head } do
  local is_head = parts == head
  creatures:add(create_mesh(parts, 16, function(t) return get_instances(0, 19, is_head, t) end),
                create_mesh(parts, 10, get_instances(20, 99, is_head)))
end
return creatures
