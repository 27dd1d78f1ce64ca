-- A blended sphere that overlaps a passthrough lens, and must be blended only once.
local w = world("w", { sky = "#000000" })
w:add(lens { name = "lens", shape = sphere {}, position = { 0, 1, 0 }, shader = "passthrough.frag", reach = 0 })
w:add(sphere { radius = 0.6, position = { 0.8, 1, 0.3 }, lighting = "unlit", color = "#ff0000", opacity = 0.3 })
path("p", {})
