local w = world("w", { sky = "#406080" })
local a = portal { shape = disc { radius = 1 }, rotation = { -math.pi / 2, 0, 0 } }
local b = portal { shape = disc { radius = 1 }, position = { 0, 3, 0 }, rotation = { math.pi / 2, 0, math.pi } }
link(a, b)
w:add(a, b, box { name = "cube", size = 0.5, lighting = "unlit",
                  position = function(t) return { 0, 2 - 4.9 * t * t, 0 } end })
path("p", { duration = 400 })
