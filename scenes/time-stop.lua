-- A sphere grows in a night arena, and time stops inside it.
local sin, abs, pi, min = math.sin, math.abs, math.pi, math.min

local refraction = param("refraction", { default = 1, min = 0, max = 3, help = "the sphere's refraction strength" })
local gray = param("gray", { default = true, help = "desaturates the inside of the sphere" })
local has_sphere = param("sphere", { default = true, help = "off keeps the radius at 0" })

local parts, props = include "parts/arena.lua", include "parts/props.lua"
local arena, center, cycle = parts.world, { 0.2, 0.9, 0 }, 6.4

local function get_radius(t)
  local u = t % cycle
  local r = 2.1 * (1 - (1 - smoothstep(0.4, 1, u)) ^ 3) * (1 - smoothstep(4.9, 5.6, u))
  return has_sphere and r >= 0.05 and r or 0
end
local function is_sphere_visible(t) return get_radius(t) > 0 end
local function scale_by_radius(factor) return function(t) return factor * get_radius(t) end end
local function fade_by_radius(opacity) return scale_by_radius(opacity / 2.1) end

arena:add(time_field { name = "field", position = center, radius = get_radius })
arena:add(lens {
  name = "sphere", shape = sphere { radius = get_radius, segments = 64, rings = 16 }, position = center,
  visible = is_sphere_visible,
  rotation = { pi / 2, 0, 0 }, -- with a pole toward the camera, the silhouette is one finely tessellated ring
  shader = "parts/stop.frag", reach = 1.15 * 0.12 * refraction, inward = true,
  uniforms = { refraction = refraction, gray = gray,
               presence = function(t) return min(get_radius(t) / 0.6, 1) end },
})

local inside = parts.monster("monster-inside", "#5d4a78", -0.6, 0.5, 0.35,
                             function(t) return 0.9 * abs(sin(3.2 * t)) end)
inside.clock, inside.clock_at = "local", { -0.6, 0.8, 0.5 }
parts.monster("monster-outside", "#4a5c6e", 3.2, -0.8, -0.6, function(t) return 0.9 * abs(sin(3.2 * t + 1)) end)

for i, xz in ipairs { { 0.9, -0.5 }, { -3, -1.2 } } do
  arena:add(group { name = "brazier-" .. i, position = { xz[1], 0, xz[2] },
    cylinder { top_radius = 0.28, radius = 0.2, height = 0.45, segments = 12, position = { 0, 0.225, 0 },
               color = "#3a3430", roughness = 0.6, metalness = 0.4 },
    torus { radius = 0.27, tube = 0.03, segments = 24, rings = 6, position = { 0, 0.45, 0 },
            rotation = { pi / 2, 0, 0 }, color = "#8a6438", roughness = 0.6, metalness = 0.4 },
    props.contact_shadows(nil, { { 0, 0, 0.24 } }),
    group { clock = "local", clock_at = { 0, 0.6, 0 }, props.flame({ 0, 0.38, 0 }, 0.85, 1.3 * i) },
    disc { radius = 0.23, segments = 12, position = { 0, 0.455, 0 }, rotation = { -pi / 2, 0, 0 }, lighting = "unlit",
           color = "#ff6a18", intensity = 1.4 },
    sprite { name = "flame-" .. i, size = 0.9, position = { 0, 0.55, 0 }, color = "#ff8a30", intensity = 1.5,
             blend = "additive", clock = "local", opacity = function(_, rate) return 0.15 + 0.5 * rate end },
    point_light { name = "firelight-" .. i, color = "#ff9040", range = 5, position = { 0, 0.9, 0 },
                  clock = "local", clock_at = { 0, 0.6, 0 },
                  intensity = function(t, rate) return 10 + 6 * noise(7 * t, i) * rate end },
    emitter { name = "sparks-" .. i, position = { 0, 0.5, 0 }, clock = "local", warmup = 1.5,
              rate = function(_, rate) return rate < 0.5 and 0 or 55 / rate end,
              velocity = { 0, 3.8, 0 }, spread = { 0.7, 0.8, 0.7 }, life = { 1, 1.5 }, gravity = { 0, -4, 0 },
              drag = 0.3, shape = "streak", size = 0.022, streak = 0.03, blend = "additive",
              color = { rgb("#ffc070", 3), rgb("#ff3a00", 0.8) } },
  })
end

for i, z in ipairs { -1, 0.25, 1.4 } do
  local violet = rgb("#9a7aff", 1.8)
  arena:add(group { name = "missile-" .. i, clock = "local",
    position = function(t)
      local x = (3.6 * (i - 1) + 3.2 * t) % 12 - 6
      return { x, 0.9 + 0.12 * (i - 1) + 0.1 * sin(2 * x), z }
    end,
    sprite { size = 0.2, color = violet, blend = "additive" },
    trail { name = "trail-" .. i, seconds = 0.2, width = { 0.09, 0.01 }, opacity = { 0.6, 0 }, color = violet,
            blend = "additive" },
    emitter { name = "motes-" .. i, rate = 20, speed = 0.3, life = 0.6, size = { 0.1, 0.02 }, opacity = 0.9,
              color = violet, blend = "additive" },
  })
end

-- Drives the clock hands: the integral of 14 (1 - smoothstep(0.4, 1, u)) + 0.5 over the first second of each cycle.
local function get_clock_phase(t)
  local function integrate(u)
    local x = clamp((u - 0.4) / 0.6, 0, 1)
    return 0.5 * min(u, 1) + 14 * (min(u, 0.4) + 0.6 * (x - x ^ 3 + x ^ 4 / 2))
  end
  return t // cycle * integrate(1) + integrate(t % cycle)
end
local function get_tick_offset(t) return sin(9 * t) > 0.9 and 0.03 or 0 end

-- White line art on a square from -1 to 1. `distance` is its signed distance function.
local function create_line_art(size, distance)
  return texture { size = size, wrap = "clamp", filter = "linear", paint = function(u, v)
    return 1, 1, 1, 0.5 - distance(2 * u - 1, 2 * v - 1) * size / 2.5
  end }
end
local function distance_to_marks(x, y, count, from, to, width)
  local r, step = math.sqrt(x * x + y * y), 2 * pi / count
  if r < from - 0.02 or r > to + 0.02 then return 1 end
  return math.max(abs((math.atan(y, x) + step / 2) % step - step / 2) * r - width, from - r, r - to)
end
local function distance_to_circle(x, y, r, width) return abs(math.sqrt(x * x + y * y) - r) - width end

local dial = create_line_art(192, function(x, y)
  return min(distance_to_circle(x, y, 0.96, 0.016), distance_to_circle(x, y, 0.66, 0.005),
             distance_to_marks(x, y, 12, 0.72, 0.9, 0.02), distance_to_marks(x, y, 60, 0.85, 0.9, 0.005))
end)
local runes = create_line_art(192, function(x, y)
  return min(distance_to_circle(x, y, 0.97, 0.006), distance_to_circle(x, y, 0.89, 0.003),
             distance_to_marks(x, y, 48, 0.915, 0.945, 0.008))
end)
local hand = create_line_art(48, function(x, y)
  return math.max(abs(x) - 0.8 * min(0.95 - y, 0.6 + 2 * y), y - 0.95)
end)

local function create_overlay(name, image, size, opacity, angle)
  return sprite { name = name, texture = image, size = size, color = "#ffc860", blend = "additive", overlay = true,
                  opacity = fade_by_radius(opacity), rotation = { 0, 0, angle } }
end
arena:add(group { name = "clock", position = center, visible = is_sphere_visible,
  create_overlay("clock-face", dial, scale_by_radius(1.25), 0.16, function(t) return -0.05 * (t % cycle) end),
  create_overlay("hour-hand", hand, { scale_by_radius(0.05), scale_by_radius(0.72) }, 0.45,
                 function(t) return 1.1 - 0.25 * get_clock_phase(t) + get_tick_offset(t) end),
  create_overlay("minute-hand", hand, { scale_by_radius(0.035), scale_by_radius(1.1) }, 0.45,
                 function(t) return -0.6 - 3 * get_clock_phase(t) - get_tick_offset(t) end),
})
arena:add(decal { name = "ring", texture = runes, size = scale_by_radius(2.25),
                  position = { center[1], 0.03, center[3] }, visible = is_sphere_visible,
                  rotation = { -pi / 2, 0, function(t) return 0.02 * get_clock_phase(t) end },
                  color = "#ffb850", intensity = 1.6, blend = "additive", opacity = fade_by_radius(0.8) })
arena:add(sprite { name = "flash", size = 3, position = center, color = "#ffe0a0", intensity = 2, blend = "additive",
                   shader = "parts/flash.frag",
                   visible = function(t) return has_sphere and t % cycle >= 0.4 and t % cycle < 0.7 end,
                   opacity = function(t) return clamp((0.7 - t % cycle) / 0.3, 0, 1) end })

path("drift", { world = arena, duration = cycle, target = { 0.2, 1.2, 0 }, fov = 42, far = 80,
  eye = function(t)
    local yaw = 0.16 * sin(2 * pi * t / cycle)
    return { 0.2 + 7.2 * sin(yaw), 2.1, 7.2 * math.cos(yaw) }
  end,
})
path("fixed", { world = arena, duration = cycle, eye = { 0.2, 2.1, 7.2 }, target = { 0.2, 1.2, 0 }, fov = 42,
                far = 80 })
path("within", { world = arena, duration = cycle, eye = { 0.7, 1.3, 1.8 }, target = { -0.2, 1, 0 }, fov = 70,
                 far = 80 })
