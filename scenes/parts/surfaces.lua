-- Procedural materials. Each function adds its textures to a shape's fields, and returns the fields.
local floor, min = math.floor, math.min
local surfaces = {}

-- `sample(u, v)` returns a gray value and an optional height, in units of the texture's width.
local function create_surface(size, sample)
  local color, normal
  local function create_textures()
    local grays, heights = {}, {}
    for i = 1, size * size do
      grays[i], heights[i] = sample(((i - 1) % size + 0.5) / size, ((i - 1) // size + 0.5) / size)
    end
    color = texture { size = size, paint = function(u, v)
      return grays[floor(u * size) + floor(v * size) * size + 1]
    end }
    normal = heights[1] and texture { size = size, data = true, paint = function(u, v)
      local x, y = floor(u * size), floor(v * size)
      local height = heights[x + y * size + 1]
      local normal_x = (height - heights[(x + 1) % size + y * size + 1]) * size
      local normal_y = (height - heights[x + (y + 1) % size * size + 1]) * size
      local scale = 0.5 / math.sqrt(normal_x * normal_x + normal_y * normal_y + 1)
      return 0.5 + normal_x * scale, 0.5 + normal_y * scale, 0.5 + scale
    end }
  end
  return function(fields)
    if not color then create_textures() end
    fields.texture, fields.normal_texture = color, normal
    return fields
  end
end

-- Masonry in running bond: each row is offset by half a stone.
local function create_masonry(size, columns, rows, bevel)
  return create_surface(size, function(u, v)
    local row = floor(rows * v)
    local x, y = (columns * u + row % 2 / 2) % columns, rows * v
    local grain, tone = noise(36 * x / columns, 36 * v), noise(7 * floor(x), 7 * row)
    local gap = min(min(x % 1, 1 - x % 1) / columns, min(y % 1, 1 - y % 1) / rows)
    local face = smoothstep(0, bevel * (0.5 + grain), gap)
    return (0.5 + 0.35 * tone + 0.15 * grain) * mix(0.35, 1, face), 0.008 * face + 0.003 * grain
  end)
end
surfaces.flagstones = create_masonry(128, 3, 4, 0.02)
surfaces.bricks = create_masonry(128, 2, 4, 0.022)

surfaces.planks = create_surface(128, function(u, v)
  local plank = floor(4 * u)
  local plank_v = (v + 0.37 * plank) % 1
  local gap = min(4 * u % 1, 1 - 4 * u % 1, 8 * plank_v, 8 - 8 * plank_v)
  return (0.5 + 0.25 * noise(9 * plank) + 0.25 * noise(70 * u, 4 * plank_v)) * mix(0.45, 1, smoothstep(0, 0.04, gap))
end)

surfaces.chequers = create_surface(128, function(u, v)
  local vein = smoothstep(0.1, 0, math.abs(noise(7 * u + noise(20 * u, 20 * v), 7 * v) - 0.5))
  return floor(2 * u) == floor(2 * v) and 0.9 - 0.16 * vein or 0.16 + 0.05 * vein
end)

-- The noise is mirrored about the center, so that the texture tiles seamlessly.
surfaces.mottled = create_surface(64, function(u, v)
  u, v = min(u, 1 - u), min(v, 1 - v)
  return 0.55 + 0.25 * noise(9 * u, 9 * v) + 0.2 * noise(50 * u, 50 * v)
end)

return surfaces
