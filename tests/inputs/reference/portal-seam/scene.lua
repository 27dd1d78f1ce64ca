-- The same floor on both sides of a portal, which must show no seam.
local height = param("height", { default = 1, min = -9, max = 9 })  -- 1: the portal stands exactly on the floor
local distance = param("distance", { default = 8, min = 1, max = 99 })
local function create_world(name) local w = world(name, { sky = "#ffffff" })
  w:add(plane { size = 100, rotation = { -math.pi / 2, 0, 0 }, lighting = "unlit", color = "#404040" }) return w end
local a, b = create_world("a"), create_world("b")
a:add(portal { name = "portal", shape = rectangle { size = { 2, 2 } }, position = { 0, height, 0 }, to = b })
path("p", { eye = { 2, 4, distance }, target = { 0, 0, 0 } })
