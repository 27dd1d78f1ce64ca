-- Vector, camera and color math for the properties, implemented independently of the renderer.
local optics = {}
local sin, cos, sqrt, min, max = math.sin, math.cos, math.sqrt, math.min, math.max

function optics.add_scaled(a, b, k) return { a[1] + k * b[1], a[2] + k * b[2], a[3] + k * b[3] } end
function optics.scale(a, k) return { k * a[1], k * a[2], k * a[3] } end
function optics.dot(a, b) return a[1] * b[1] + a[2] * b[2] + a[3] * b[3] end
local add_scaled, scale, dot = optics.add_scaled, optics.scale, optics.dot
function optics.distance(a, b) return sqrt((a[1] - b[1]) ^ 2 + (a[2] - b[2]) ^ 2 + (a[3] - b[3]) ^ 2) end
function optics.normalize(a) return scale(a, 1 / sqrt(dot(a, a))) end

-- Returns a pinhole camera with no roll. `fov` is vertical, in degrees; pixel coordinates start at the top left.
function optics.create_camera(eye, target, fov, width, height)
  local forward = optics.normalize(add_scaled(target, eye, -1))
  local right = optics.normalize { -forward[3], 0, forward[1] }
  local up = { -right[3] * forward[2], right[3] * forward[1] - right[1] * forward[3], right[1] * forward[2] }
  local focal_length = height / 2 / math.tan(math.rad(fov) / 2)
  return {
    eye = eye, right = right, up = up,
    get_ray = function(x, y)
      local u, v = (x - width / 2) / focal_length, (height / 2 - y) / focal_length
      local k = 1 / sqrt(1 + u * u + v * v)
      return { k * (forward[1] + u * right[1] + v * up[1]), k * (forward[2] + v * up[2]),
               k * (forward[3] + u * right[3] + v * up[3]) }
    end,
    project = function(point)
      local offset = add_scaled(point, eye, -1)
      local k = focal_length / dot(offset, forward)
      return width / 2 + k * dot(offset, right), height / 2 - k * dot(offset, up)
    end,
  }
end

local function rotate(point, axis, angle)
  local a, b, rotated = axis % 3 + 1, (axis + 1) % 3 + 1, { table.unpack(point) }
  rotated[a] = cos(angle) * point[a] - sin(angle) * point[b]
  rotated[b] = sin(angle) * point[a] + cos(angle) * point[b]
  return rotated
end

-- A pose has a position, a rotation and a uniform scale, as an object does.
function optics.local_to_world(pose, point)
  for axis = 3, 1, -1 do point = rotate(point, axis, pose.rotation[axis]) end
  return add_scaled(pose.position, point, pose.scale)
end

function optics.world_to_local(pose, point)
  point = scale(add_scaled(point, pose.position, -1), 1 / pose.scale)
  for axis = 1, 3 do point = rotate(point, axis, -pose.rotation[axis]) end
  return point
end

-- Transforms `point` through the link from pose `entry` to pose `exit`. Swapping the poses gives the inverse.
function optics.apply_link(entry, exit, point)
  local local_point = optics.world_to_local(entry, point)
  return optics.local_to_world(exit, { -local_point[1], local_point[2], -local_point[3] })
end

-- Converts a linear color to 8-bit levels: Khronos PBR Neutral tone mapping, then sRGB encoding.
function optics.encode_display(linear_color)
  local min_channel = min(table.unpack(linear_color))
  local color = add_scaled(linear_color, { 1, 1, 1 },
                           min_channel < 0.08 and 6.25 * min_channel ^ 2 - min_channel or -0.04)
  local peak, levels = max(table.unpack(color)), {}
  if peak >= 0.76 then
    local new_peak = 1 - 0.24 ^ 2 / (peak + 0.24 - 0.76)
    color = mix(scale(color, new_peak / peak), { new_peak, new_peak, new_peak }, 1 - 1 / (0.15 * (peak - new_peak) + 1))
  end
  for i, c in ipairs(color) do levels[i] = 255 * (c < 0.0031308 and 12.92 * c or 1.055 * c ^ (1 / 2.4) - 0.055) end
  return levels
end

-- Returns a pixel's linear color, or nil if it is in the range that tone mapping compresses.
function optics.decode_pixel(image, x, y)
  local color = { image:pixel(x, y) }
  color[4] = nil
  for i, level in ipairs(color) do
    color[i] = level < 10.3 and level / 3294.6 or ((level / 255 + 0.055) / 1.055) ^ 2.4
  end
  local min_channel = min(table.unpack(color))
  if max(table.unpack(color)) >= 0.75 then return nil end
  return add_scaled(color, { 1, 1, 1 }, min_channel < 0.04 and 0.4 * sqrt(min_channel) - min_channel or 0.04)
end

-- Returns the maximum channel difference, in levels, between a pixel and the encoded `linear_color`.
function optics.compute_pixel_error(image, x, y, linear_color)
  local expected, r, g, b = optics.encode_display(linear_color), image:pixel(x, y)
  return max(math.abs(r - expected[1]), math.abs(g - expected[2]), math.abs(b - expected[3]))
end

return optics
