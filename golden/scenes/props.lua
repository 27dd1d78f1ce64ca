-- The geometry and lights that scenes/shadows.lua and the ray caster share. A prop is a sphere, a box, or a sheet with
-- a round hole. `technique` selects how the scene declares it.
local pi = math.pi

local function create_prop(shape, position, size, rotation, technique)
  return { shape = shape, position = position, size = size, rotation = rotation or { 0, 0, 0 }, scale = 1,
           technique = technique }
end
local floor = create_prop("box", { 0, -0.5, 0 }, { 40, 1, 40 })

local props = {
  eye = { 1, 4, 8 }, target = { 0, 0.5, 0.5 }, fov = 45, hole_radius = 0.3, opening = { 1.6, 2.4 },
  door = { position = { 0, 1.2, -1 }, rotation = { 0, 0.2, 0 }, scale = 1 },
  exits = { plain = { position = { 0, 1.2, -1 }, rotation = { 0, 0.2 + pi, 0 }, scale = 1 },
            linked = { position = { 5, 3.5, 2 }, rotation = { 0, 1.9, 0.15 }, scale = 2 } },
  yard = {
    floor,
    create_prop("sphere", { -2.5, 0.7, 1 }, 0.7),
    create_prop("box", { 0, 0.5, 0 }, { 1, 1, 1 }, { 0, 0.5, 0 }),
    create_prop("box", { 0.6, 0.9, -1.5 }, { 0.1, 1.8, 0.1 }, nil, "instance"),
    create_prop("box", { 2.4, 0.8, 2.6 }, { 0.9, 0.3, 0.5 }, { 0.4, 0, 0.3 }, "displaced"),
    create_prop("sheet", { 2.4, 1, -0.5 }, { 1.4, 1.4, 0 }, { -0.9, 0, 0 }, "mask"),
    create_prop("sheet", { -0.8, 0.9, 2.6 }, { 1.2, 1.2, 0 }, { -1.1, 0, 0 }, "discard"),
  },
  room = { floor, create_prop("box", { 0.7, 0.25, 0.6 }, { 0.3, 0.5, 0.3 }, { 0, 0.7, 0 }) },
  -- The props behind the portal, in the room's space.
  beyond = { create_prop("sphere", { -0.5, 2.3, -2 }, 0.3), create_prop("box", { 0, -0.6, -5 }, { 6, 1, 6 }) },
  light_positions = { yard = { 1, 4.5, -1 }, beyond = { -0.9, 4.4, -5 } },
  sun_directions = { yard = { -1, 1.5, -1 }, beyond = { -0.3, 0.65, -1 } },
  spot_target = { 0, 0, 1.2 }, spot_angles = { yard = 0.75, beyond = 0.16 },
}
return props
