-- A point light whose range ends on the floor.
local intensity = param("intensity", { default = 100, min = 0, max = 1e4 })
local w = world("w", { sky = "#000000" })
w:add(plane { size = 60, rotation = { -math.pi / 2, 0, 0 } })
w:add(point_light { position = { 0, 5, 0 }, intensity = intensity, range = 6 })
path("p", { eye = { 0, 9, 7 }, target = { 0, 0, 0 } })
