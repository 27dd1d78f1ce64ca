-- At 0.16 s, the camera crosses a portal that doubles its size, into a 12 m room. At 0.2 s it has a cut.
local small, large = world("small", { sky = "#406080" }), world("large", { sky = "#000000" })
local entry = portal { shape = rectangle { size = 2 } }
local exit = portal { shape = rectangle { size = 2 }, scale = 2, position = { 1, 0, -2 }, rotation = { 0.2, 0.5, 0 } }
link(entry, exit)
small:add(entry)
large:add(exit, box { size = 12, lighting = "unlit", color = "#808080", double_sided = true },
          box { name = "pillar", size = { 1, 3, 1 }, position = { 3, 0, 3 }, lighting = "unlit", color = "#ff4000" })
path("through", { world = small, target = { 0.3, 0.2, -4 }, roll = function(t) return t end, keys = {
  { t = 0, eye = { 0, 0, 1.6 }, fov = 60 },
  { t = 0.19, eye = { 0.1, 0, -0.3 }, fov = 50 },
  { t = 0.2, eye = { 0.5, 0, -0.5 }, ease = "step" },
} })
