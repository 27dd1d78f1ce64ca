local gap = param("gap", { default = 0.19, min = -1, max = 9 }) -- meters from the eye to the lens surface
local w = world("w", { sky = "#4080e0" })
w:add(plane { size = 40, rotation = { -math.pi / 2, 0, 0 }, lighting = "unlit", color = "#40a040" })
w:add(box { size = 2, position = { -2, 1, -6 }, lighting = "unlit", color = "#ff4020" })
w:add(lens { name = "lens", shape = sphere { radius = 1 }, position = { 1 + gap, 1.5, 0 } })
path("p", { eye = { 0, 1.5, 0 }, target = { 0, 1.5, -1 } })
