-- A random scene from --seed, to validate the optimizer against --plain. It favors what fast paths get wrong: objects
-- that touch, intersect or are coplanar, extreme scales and lights, a distant origin, and an eye in or near an object.
local pi, random = math.pi, math.random

local function random_range(low, high) return low + (high - low) * random() end
local function random_log_range(low, high) return low * (high / low) ^ random() end
local function chance(probability) return random() < probability end
local function choose(list) return list[random(#list)] end
local function add_vectors(a, b) return { a[1] + b[1], a[2] + b[2], a[3] + b[3] } end

-- In an aligned scene the numbers are round and the angles are right angles, so edges fall exactly on rows of samples.
local is_aligned = chance(0.3)
local unit = chance(0.8) and 1 or choose { 1e-3, 0.03, 40, 1e3 }
local origin = chance(0.8) and { 0, 0, 0 }
  or { random_log_range(1e2, 1e5) * unit, choose { 0, 300 } * unit, -random_log_range(10, 1e4) * unit }

local function length(low, high)
  local value = random_range(low, high)
  return unit * (is_aligned and math.floor(2 * value + 0.5) / 2 or value)
end
local function random_position(spread)
  return add_vectors(origin, { length(-spread, spread), length(0, 2.5), length(-2 * spread, 2) })
end
local function angle() return is_aligned and random(0, 3) * pi / 2 or random_range(-pi, pi) end
local function random_rotation() return chance(0.4) and { 0, angle(), 0 } or { angle(), angle(), angle() } end
local function color()
  if chance(0.3) then return choose { "#ffffff", "#000000", "#ff0000", "#808080", "#0000ff" } end
  return { random() ^ 2, random() ^ 2, random() ^ 2 }
end

local function make_checker(filter, holes, anisotropy)
  return texture { size = 16, filter = filter, anisotropy = anisotropy, paint = function(u, v)
    local dark = (math.floor(4 * u) + math.floor(4 * v)) % 2 == 0
    return dark and "#101030" or "#ffe0a0", (dark and holes) and 0 or 1
  end }
end
local textures = { make_checker "mipmap", make_checker "linear", make_checker "nearest", make_checker("linear", true),
                   make_checker("mipmap", false, 8) }

local function assign_material(object)
  object.color, object.double_sided = color(), chance(0.15)
  object.casts_shadow, object.receives_shadow = chance(0.9), chance(0.9)
  object.roughness, object.metalness = chance(0.5) and 1 or random(), chance(0.8) and 0 or choose { 0.5, 1 }
  local kind = random()
  if kind < 0.12 then
    object.lighting, object.intensity = "unlit", random_log_range(0.3, 30)
  elseif kind < 0.24 then
    object.texture, object.uv_scale = choose(textures), random_log_range(1, 30)
  elseif kind < 0.36 then
    object.blend, object.opacity = choose { "alpha", "alpha", "additive", "additive-display" }, random()
    object.lighting, object.overlay = "unlit", chance(0.1)
  elseif kind < 0.40 then
    object.vertex_shader, object.displacement, object.uniforms = "random/wave.vert", 0.2 * unit, { height = 0.2 * unit }
  elseif kind < 0.44 then
    object.shader = choose { "random/stripes.frag", "random/holes.frag" }
  elseif kind < 0.5 then
    object.emissive = color()
  elseif kind < 0.56 then
    object.transmission, object.thickness = choose { 0.6, 1 }, choose { 0, 0.3 * unit }
    object.roughness = choose { 0, 0, 0.2, 0.5 }
  elseif kind < 0.6 then
    object.clearcoat, object.sheen_color, object.sheen_roughness = 1, color(), 0.5
  end
  return object
end

local function flat_shape()
  local size = length(1, 3)
  return choose {
    function() return rectangle { size = { size, length(1, 3) } } end,
    function() return disc { radius = size / 2, segments = random(3, 64) } end,
    function()
      return polygon { points = { { -size, -size / 2 }, { size, -size / 2 }, { 0, 0 }, { size / 2, size } } }
    end,
  }()
end

local function make_terrain(size)
  local positions, faces = {}, {}
  for i = 0, 24 do
    positions[i + 1] = { size * (i % 5 - 2), size * random(), size * (i // 5 - 2) }
    if i % 5 > 0 and i > 5 then faces[#faces + 1] = { i - 5, i, i + 1, i - 4 } end
  end
  return mesh { positions = positions, triangles = faces, flat = chance(0.5) }
end

local function solid_shape()
  local size, flat = length(0.5, 1.5), chance(0.3)
  return choose {
    function() return box { size = { 2 * size, length(0.5, 3), length(0.5, 3) } } end,
    function() return box { size = size } end,
    function() return sphere { radius = size, flat = flat, segments = choose { 7, 24, 48 } } end,
    function() return cylinder { radius = size, top_radius = length(0, 1), height = length(1, 3), flat = flat } end,
    function() return torus { radius = size, tube = size / 3, segments = 20, rings = 8, flat = flat } end,
    function() return octahedron { radius = size } end,
    function() return icosahedron { radius = size } end,
    function() return make_terrain(size) end,
  }()
end

local used_positions = {}
local function assign_pose(object)
  object.position, object.rotation = (#used_positions > 0 and chance(0.15)) and choose(used_positions)
      or random_position(4), random_rotation()
  used_positions[#used_positions + 1] = object.position
  return object
end

local function random_scale()
  if chance(0.5) then return choose { 1e-3, 0.05, -1, 20, 1e3 } end
  return { choose { 1, -1, 0.01, 8 }, choose { 1, 0, -2, 300 }, choose { 1, 0.3, 50 } }
end

local function random_object()
  local object = assign_pose(assign_material(chance(0.7) and solid_shape() or flat_shape()))
  if chance(0.2) then object.scale = random_scale() end
  if chance(0.1) then
    object.instances = {}
    for i = 1, random(2, 12) do
      object.instances[i] = { position = { length(-4, 4), length(-1, 1), length(-4, 4) }, color = color() }
    end
  end
  return object
end

local function random_particles()
  local positions = {}
  for i = 1, random(1, 40) do positions[i] = random_position(3) end
  if chance(0.3) then
    return sprite { position = random_position(3), size = length(0.5, 4), color = color(),
        intensity = random_log_range(0.5, 20),
                    blend = choose { "alpha", "additive" } }
  end
  return particles { positions = positions, size = random_log_range(0.01, 2) * unit, color = rgb(color(),
      random_log_range(0.5, 20)),
                     shape = choose { "soft", "disc", "square" }, opacity = choose { 1, 0.5 },
                     blend = choose { "alpha", "additive", "additive-display" } }
end

-- With their copies beyond portals, they must stay within the limit.
local shadows_left, copies = chance(0.4) and 4 or 0, 1
local function assign_shadow(light)
  if shadows_left > 0 and chance(0.7) then
    light.shadow, light.softness = true, chance(0.5) and 0 or random_log_range(0.01, 0.5) * unit
    shadows_left = shadows_left - 1
  end
  return light
end

local function add_lights(target_world)
  local strength = chance(0.6) and 1 or random_log_range(0.01, 300)
  if chance(0.8) then target_world:add(hemisphere_light { color = color(), ground = color(),
      intensity = 2 * strength }) end
  if chance(0.7) then
    target_world:add(assign_shadow(directional_light { position = { random_range(-1, 1), random_range(-0.2, 1),
        random_range(-1, 1) },
                                          intensity = random_range(1, 4) * strength }))
  end
  for _ = 1, choose { 0, 0, 1, 2 } do
    local light = chance(0.7) and point_light {}
      or spot_light { target = random_position(2), angle = random_range(0.1, 1.5), penumbra = choose { 0, random() } }
    light.position, light.color = add_vectors(random_position(4), { 0, random_log_range(0.05, 20) * unit, 0 }), color()
    light.intensity = math.min(random_log_range(3, 500) * strength * unit ^ 2, 1e9)
    light.range = chance(0.5) and 0 or length(2, 30)
    target_world:add(assign_shadow(light))
  end
end

local function add_floor(target_world)
  local level, size = { -pi / 2, 0, 0 }, random_log_range(10, 1e4) * unit
  target_world:add(assign_material(choose {
    plane { size = size, position = origin, rotation = level, segments = choose { 1, 1, 7 } },
    disc { radius = size, position = origin, rotation = level },
    box { size = { size, unit, size }, position = add_vectors(origin, { 0, -unit / 2, 0 }) },
  }))
  for _ = 1, choose { 0, 0, 1, 3 } do
    local rug, at = assign_material(flat_shape()), random_position(3)
    rug.position, rug.rotation = { at[1], origin[2], at[3] }, { -pi / 2, 0, angle() }
    target_world:add(rug)
  end
end

local function random_sky()
  if chance(0.05) then return { shader = "random/bands.frag", uniforms = { tint = color() } } end
  if chance(0.1) then return cubemap { size = 8, paint = function(x, y, z) return x * x, y * y, z * z end } end
  return chance(0.3) and color() or gradient { color(), { random_range(0.01, 0.99), color() }, color() }
end

local function random_world(name)
  local target_world = world(name, { sky = random_sky(), environment = chance(0.08) and "studio" or nil,
                             fog = chance(0.3) and { color = color(), density = random_log_range(0.002,
                             0.3) / unit } or nil })
  add_lights(target_world)
  if chance(0.8) then add_floor(target_world) end
  if chance(0.3) then
    local room = target_world:add(assign_material(box { size = length(12, 30), position = add_vectors(origin, { 0,
        4 * unit, 0 }) }))
    room.double_sided = true
  end
  for _ = 1, random(1, 7) do target_world:add(random_object()) end
  if chance(0.3) then target_world:add(random_particles()) end
  if chance(0.2) then
    local glass = assign_pose(lens { shape = chance(0.75) and solid_shape() or flat_shape(), color = color() })
    if chance(0.3) then
      glass.shader, glass.reach = "random/murky.frag", 0.02
    elseif chance(0.15) then
      glass.shader = "random/frosted.frag"
    elseif chance(0.6) then
      glass.ior, glass.roughness, glass.dispersion = random_range(1, 2), choose { 0, 0, 0.3 }, choose { 0, 0, 2 }
    end
    target_world:add(glass)
  end
  if chance(0.15) then
    local mirror = assign_pose(flat_shape())
    mirror.shader, mirror.reach, mirror.scale = "random/mirror.frag", 0.01, 2
    target_world:add(mirror)
  end
  if chance(0.05) then target_world:add(screen { shader = "random/murky.frag", reach = 0.02 }) end
  if chance(0.1) then target_world:add(bloom { strength = random(), threshold = choose { 0, 1 },
      radius = random() / 3 }) end
  if chance(0.05) then target_world:add(depth_of_field { focus = length(2, 9), blur = random_log_range(0.002,
      0.03) }) end
  return target_world
end

local function random_portal()
  local door = assign_pose(portal { shape = flat_shape(), double_sided = chance(0.5), depth = random(1, 3) })
  door.passes_light = chance(0.5) and (4 - shadows_left) * (copies + 2) <= 8
  copies = copies + (door.passes_light and 2 or 0)
  if chance(0.6) then door.rotation = { 0, is_aligned and 0 or random_range(-1, 1), 0 } end
  if chance(0.3) then door.shader, door.uniforms, door.reach = "swirl.frag", { swirl = 1 }, 0.035 end
  return door
end

local here = random_world "here"
local there = chance(0.5) and random_world "there" or here
for _ = 1, choose { 0, 0, 1, 1, 2 } do
  local entry = here:add(random_portal())
  if chance(0.3) then
    entry.to = there
  else
    local exit = there:add(random_portal())
    exit.scale = chance(0.3) and random_log_range(0.2, 5) or 1
    link(entry, exit)
  end
end
if chance(0.15) then exposure(random_range(-4, 4)) end

local eye = add_vectors(origin, { length(-3, 3), chance(0.8) and length(0.5, 4) or random_log_range(0.01, 30) * unit,
    length(4, 9) })
if chance(0.2) then eye = add_vectors(choose(used_positions), { length(-1, 1), length(-0.5, 1), length(0, 1.5) }) end
path("look", { eye = eye, target = is_aligned and add_vectors(eye, { 0, 0, -4 * unit }) or random_position(1),
    crosses = false,
               fov = chance(0.7) and 45 or random_range(5, 140), roll = (is_aligned or chance(0.7)) and 0 or angle(),
               near = choose { 0.1, 0.1, 0.001, 1 } * unit, far = choose { 200, 200, 12, 1e5 } * unit })

-- Meshes that are culled by cluster, and a skinned, normal-mapped model.
if chance(0.2) then
  local size = length(0.5, 1.5)
  local object = assign_pose(assign_material(torus { radius = size, tube = size / 3, segments = 96, rings = 32 }))
  if chance(0.5) then object.texture, object.uv_scale = choose(textures), 4 end
  if chance(0.3) then object.instances = { {}, { position = { 2 * size, 0, 0 }, color = color() } } end
  choose { here, there }:add(object)
end
if chance(0.1) then
  choose { here, there }:add(assign_pose(model { file = "random/skinned-tube.gltf", size = length(1, 4) }))
end

-- Reflections, ambient occlusion and tone mapping.
for _ = 1, chance(0.12) and random(2) or 0 do
  local mirror = assign_pose(flat_shape())
  mirror.reflection, mirror.color, mirror.double_sided = true, color(), chance(0.3)
  mirror.roughness, mirror.metalness, mirror.scale = choose { 0, 0.15, 0.5 }, choose { 0, 1 }, 2
  if chance(0.6) then mirror.position, mirror.rotation, mirror.scale = origin, { -pi / 2, 0, angle() }, 5 end
  choose { here, there }:add(mirror)
end
for _, target_world in ipairs { here, there ~= here and there or nil } do
  if chance(0.08) then
    target_world:add(ambient_occlusion { radius = choose { 0.3, 1 } * unit, strength = choose { 1, 2 } })
  end
end
if chance(0.05) then tone_mapping(choose { "agx", "aces", "none" }) end

-- Minified cutouts, nested glass and glints.
if chance(0.2) then
  local fence = assign_pose(chance(0.5) and flat_shape() or solid_shape())
  fence.texture, fence.uv_scale = make_checker("mipmap", true, choose { 1, 8 }), random_log_range(1, 100)
  fence.blend, fence.cutoff, fence.double_sided = choose { "mask", "mask", "alpha" }, random(), chance(0.5)
  here:add(fence)
end
if chance(0.1) then
  local position = random_position(2)
  for _ = 1, random(2, 6) do
    local glass = chance(0.5) and flat_shape() or solid_shape()
    glass.transmission, glass.roughness, glass.color = 1, choose { 0, 0, 0.2 }, { random(), 1, 0.8 }
    glass.position = add_vectors(position, { length(-1, 1), 0, length(-2, 2) })
    here:add(glass)
  end
end
if chance(0.15) then
  here:add(assign_pose(sphere { radius = length(0.3, 1), metalness = 1, roughness = choose { 0, 0.1, 0.3 } }))
end

-- A blended map that is mostly transparent.
if chance(0.2) then
  local spot = assign_pose(flat_shape())
  local center_u, center_v, radius = random(), random(), random_log_range(0.02, 0.4)
  spot.texture = texture { size = choose { 16, 100 }, filter = choose { "mipmap", "linear" },
                           wrap = choose { "repeat", "clamp", "mirror" }, anisotropy = choose { 1, 8 },
                           paint = function(u, v)
                             return "#ff4020", (u - center_u) ^ 2 + (v - center_v) ^ 2 < radius ^ 2 and 1 or 0
                           end }
  spot.blend, spot.uv_scale = choose { "alpha", "additive", "additive-display" }, choose { 0.5, 1, 1, 3 }
  spot.double_sided, spot.scale = true, 3
  choose { here, there }:add(spot)
end
