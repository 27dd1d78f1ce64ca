-- Cached shadow pages, which only the CPU samples until a shader that calls lit() appears at 1 s. One caster then moves,
-- and one is a mask, which GL draws.
local holes = texture { size = 16, paint = function(u, v) return 1, 1, 1, (u // 0.25 + v // 0.25) % 2 end }
world("here"):add(
  directional_light { position = { 1, 3, 1 }, shadow = true },
  plane { size = 8, rotation = { -math.pi / 2, 0, 0 } },
  box { position = function(t) return { 1.5 + 0.2 * math.max(t, 1), 1, 0 } end },
  plane { position = { -2, 1, 0 }, rotation = { -math.pi / 2, 0, 0 }, texture = holes, blend = "mask" },
  plane { size = 2, position = { 1.2, 0.01, -0.3 }, rotation = { -math.pi / 2, 0, 0 }, shader = "lit.frag",
          visible = function(t) return t >= 1 end, casts_shadow = false })
path("p", { eye = { 0, 5, 3 }, target = { 0, 0, 0 } })
