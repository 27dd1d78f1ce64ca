-- A reference ray caster for the props of scenes/props.lua.
local optics, props = include "optics.lua", include "scenes/props.lua"
local add_scaled, dot, abs = optics.add_scaled, optics.dot, math.abs
local caster = {}

-- Ray intersection by shape, in object space, with scalar arguments because allocating vectors would dominate the time.
-- Each takes the ray's origin and direction, and returns the hit distance and an unnormalized normal, or nothing.
local intersectors = {}

function intersectors.sphere(radius, x, y, z, dx, dy, dz)
  local t_closest = -(x * dx + y * dy + z * dz)
  local discriminant = t_closest * t_closest - (x * x + y * y + z * z) + radius * radius
  if discriminant <= 0 then return end
  local distance = t_closest - math.sqrt(discriminant)
  return distance, x + distance * dx, y + distance * dy, z + distance * dz
end

function intersectors.box(size, x, y, z, dx, dy, dz)
  local half_x, half_y, half_z = abs(size[1] / 2 / dx), abs(size[2] / 2 / dy), abs(size[3] / 2 / dz)
  local near_x, near_y, near_z = -x / dx - half_x, -y / dy - half_y, -z / dz - half_z
  local distance = math.max(near_x, near_y, near_z)
  if distance > math.min(-x / dx + half_x, -y / dy + half_y, -z / dz + half_z) then return end
  return distance, distance == near_x and -dx or 0, distance == near_y and -dy or 0, distance == near_z and -dz or 0
end

function intersectors.sheet(size, x, y, z, dx, dy, dz)
  local distance = intersectors.box(size, x, y, z, dx, dy, dz)
  if not distance then return end
  local u, v = (x + distance * dx) / size[1], (y + distance * dy) / size[2]
  if u * u + v * v > props.hole_radius ^ 2 then return distance, 0, 0, -dz end
end

-- Returns a function of a world-space ray that returns the distance and normal of a hit closer than `max_distance`.
local function create_intersector(prop)
  local pose, size = { position = { 0, 0, 0 }, rotation = prop.rotation, scale = 1 }, prop.size
  local xx, xy, xz = table.unpack(optics.local_to_world(pose, { 1, 0, 0 }))
  local yx, yy, yz = table.unpack(optics.local_to_world(pose, { 0, 1, 0 }))
  local zx, zy, zz = table.unpack(optics.local_to_world(pose, { 0, 0, 1 }))
  local center_x, center_y, center_z = table.unpack(prop.position)
  local squared_radius = prop.shape == "sphere" and size * size or dot(size, size) / 4 -- of the bounding sphere
  return function(x, y, z, dx, dy, dz, max_distance)
    x, y, z = x - center_x, y - center_y, z - center_z
    local along = x * dx + y * dy + z * dz
    if x * x + y * y + z * z - along * along > squared_radius then return end
    local distance, nx, ny, nz = intersectors[prop.shape](
      size, x * xx + y * xy + z * xz, x * yx + y * yy + z * yz, x * zx + y * zy + z * zz,
      dx * xx + dy * xy + dz * xz, dx * yx + dy * yy + dz * yz, dx * zx + dy * zy + dz * zz)
    if distance and distance > 1e-6 and distance < max_distance then
      return distance, { nx * xx + ny * yx + nz * zx, nx * xy + ny * yy + nz * zy, nx * xz + ny * yz + nz * zz }
    end
  end
end

local world_intersectors = { yard = {}, room = {}, beyond = {} }
for name, list in pairs(world_intersectors) do
  for i, prop in ipairs(props[name]) do list[i] = create_intersector(prop) end
end
local intersect_opening = create_intersector { shape = "box", size = { props.opening[1], props.opening[2], 0 },
                                               position = props.door.position, rotation = props.door.rotation }

-- Traces a ray, through the door if `world_name` is "room". Returns the hit point, its normal and its world's name.
local function trace_ray(world_name, origin, ray, max_distance)
  local x, y, z, dx, dy, dz = origin[1], origin[2], origin[3], ray[1], ray[2], ray[3]
  local list, distance, normal = world_intersectors[world_name], max_distance, nil
  for i = 1, #list do
    local hit_distance, hit_normal = list[i](x, y, z, dx, dy, dz, distance)
    if hit_distance then distance, normal = hit_distance, hit_normal end
  end
  if world_name == "room" then
    local door_distance, door_normal = intersect_opening(x, y, z, dx, dy, dz, distance)
    if door_distance and door_normal[3] > 0 then
      return trace_ray("beyond", add_scaled(origin, ray, door_distance), ray, max_distance - door_distance)
    end
  end
  return normal and add_scaled(origin, ray, distance), normal, world_name
end

-- Returns true if a light of type `light_type` reaches the first hit of the camera ray.
function caster.is_lit(light_type, through_door, ray)
  local light_world = through_door and "beyond" or "yard"
  local point, normal, world_name = trace_ray(through_door and "room" or "yard", props.eye, ray, math.huge)
  if not point then return false end
  local light_position = light_type ~= "directional" and props.light_positions[light_world]
  local to_light = optics.normalize(light_position and add_scaled(light_position, point, -1)
                                    or props.sun_directions[light_world])
  if dot(normal, to_light) <= 0 then return false end
  if light_type == "spot" then
    local spot_axis = optics.normalize(add_scaled(light_position, props.spot_target, -1))
    if dot(to_light, spot_axis) < math.cos(props.spot_angles[light_world]) then return false end
  end
  local light_distance = light_position and optics.distance(light_position, point) or math.huge
  local occluder, _, final_world = trace_ray(world_name, point, to_light, light_distance)
  return not occluder and final_world == light_world
end

local function refract(ray, normal, ratio)
  local cosine = -dot(ray, normal)
  return add_scaled(optics.scale(ray, ratio), normal, ratio * cosine - math.sqrt(1 - ratio ^ 2 * (1 - cosine ^ 2)))
end

-- Returns a ray's exit point and direction for a unit glass sphere, by Snell's law at both surfaces; nil for a miss.
function caster.refract_through_sphere(center, ior, origin, ray)
  origin = add_scaled(origin, center, -1)
  local distance = intersectors.sphere(1, origin[1], origin[2], origin[3], table.unpack(ray))
  if not distance then return nil end
  local entry = add_scaled(origin, ray, distance)
  local inside = refract(ray, entry, 1 / ior)
  local exit = add_scaled(entry, inside, -2 * dot(entry, inside))
  return add_scaled(center, exit, 1), refract(inside, optics.scale(exit, -1), ior)
end

return caster
