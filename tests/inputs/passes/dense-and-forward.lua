-- Seeded dense meshes that intersect each other and the near plane. Unless `forward` is off, two boxes z-fight.
local here = world("here")
local function between(low, high) return low + (high - low) * math.random() end
for i = 1, 4 do
  here:add(torus { name = "torus-" .. i, radius = between(0.2, 3), tube = between(0.1, 0.8), segments = 96, rings = 32,
                   position = { between(-3, 3), between(-2, 2), between(-4, 4) },
                   rotation = { between(0, 6), between(0, 6), 0 }, scale = { 1, i == 1 and -1 or 1, between(0.5, 2) } })
end
if param("forward", { default = true }) then
  here:add(box { name = "red", color = "#ff0000", position = { 0, 0, 4 }, size = 0.2 },
           box { name = "blue", color = "#0000ff", position = { 0.1, 0, 4 }, size = 0.2 })
end
path("p", { eye = { 0, 0, 5 }, target = { 0, 0, 0 }, fov = 90, near = 0.5 })
