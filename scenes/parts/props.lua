-- Constructors for props that several scenes use.
local props = {}

-- `positions` has the { x, y, z } of each column's base.
function props.columns(name, positions, radius, height, material)
  local function offset_positions(y)
    local list = {}
    for i, base in ipairs(positions) do list[i] = { base[1], base[2] + y, base[3] } end
    return list
  end
  local function create_slab(y, width, thickness)
    return box { size = { width * radius, thickness * radius, width * radius }, material = material,
                 instances = offset_positions(y) }
  end
  return group { name = name,
    cylinder { radius = radius, top_radius = 0.86 * radius, height = height, segments = 12, flat = true,
               material = material, instances = offset_positions(height / 2) },
    create_slab(0.3 * radius, 2.8, 0.6), create_slab(0.8 * radius, 2.3, 0.4),
    create_slab(height - 0.7 * radius, 2, 0.4), create_slab(height - 0.25 * radius, 2.6, 0.5),
  }
end

-- `placements` has one { x, z, scale } for each tree.
function props.trees(name, placements, leaf_color, second_leaf_color)
  local trunks, crowns = {}, {}
  for i, placement in ipairs(placements) do
    local size = placement[3]
    trunks[i] = { position = { placement[1], 1.1 * size, placement[2] }, scale = size }
    for j = 1, 7 do
      local angle, offset = 2.4 * j + i, j == 1 and 0 or 0.75 * size
      crowns[#crowns + 1] = {
        position = { placement[1] + offset * math.cos(angle), (j == 1 and 3.2 or 2.1 + 0.8 * noise(i, j)) * size,
                     placement[2] + offset * math.sin(angle) },
        rotation = { angle, j, 0 }, scale = (0.6 + 0.35 * noise(j, i)) * size,
        color = mix(rgb(leaf_color), rgb(second_leaf_color), noise(3 * i, 5 * j)) }
    end
  end
  return group { name = name,
    cylinder { radius = 0.17, top_radius = 0.1, height = 2.2, segments = 6, flat = true, color = "#6a4830",
               instances = trunks },
    icosahedron { instances = crowns },
  }
end

-- A ring of faceted hills around the origin.
function props.hills(name, radius, height, color)
  local positions, faces = {}, {}
  for i = 0, 47 do
    for ring, height_scale in ipairs { -0.02, 0.35, 1 } do
      local angle, distance = (i + ring / 2) * math.pi / 24, radius * (0.8 + 0.2 * ring)
      positions[#positions + 1] = { distance * math.cos(angle), height * height_scale * (0.25 + noise(0.7 * i, ring)),
                                    distance * math.sin(angle) }
      local index, next_index = 3 * i + ring, 3 * ((i + 1) % 48) + ring
      if ring < 3 then faces[#faces + 1] = { index, next_index, next_index + 1, index + 1 } end
    end
  end
  return mesh { name = name, positions = positions, triangles = faces, flat = true, color = color,
                casts_shadow = false, receives_shadow = false }
end

-- A flame of this `height` whose base is at `position`. `phase` offsets its time, in seconds.
function props.flame(position, height, phase)
  return sprite { size = { 0.75 * height, height }, position = { position[1], position[2] + height / 2, position[3] },
                  shader = "parts/flame.frag", uniforms = { time = function(t) return t + phase end } }
end

-- Soft shadows on the ground. `placements` has one { x, z, radius } for each prop.
function props.contact_shadows(name, placements)
  local instances = {}
  for i, placement in ipairs(placements) do
    instances[i] = { position = { placement[1], -placement[2], 0 }, scale = 4.6 * placement[3] }
  end
  return decal { name = name, size = 1, position = { 0, 0.004, 0 }, color = "#000000", instances = instances }
end

return props
