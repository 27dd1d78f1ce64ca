-- Unlit boxes with random colors and intensities, and a bloom with random parameters.
local random = math.random
local w = world("w", { sky = { random() / 2, random() / 2, random() / 2 } })
for _ = 1, 12 do
  w:add(box { size = random() / 2, position = { 6 * random() - 3, 4 * random() - 2, 0 }, rotation = { 0, 0, random() },
                 lighting = "unlit", color = { random(), random(), random() }, intensity = 10 ^ (4 * random() - 2) })
end
w:add(bloom { strength = param("gain", { default = 1 }) * (0.2 + random()), radius = random() / 3,
                 threshold = math.max(2 * random() - 0.5, 0) })
path("p", { eye = { 0, 0, 5 } })
