-- A white wall 6 m away, seen through a slanted portal. Each world has its own black fog.
local near = world("near", { fog = { color = "#000000", density = 0.1 } })
local far = world("far", { fog = { color = "#000000", density = 0.3 } })
near:add(portal { shape = rectangle { size = 40 }, position = { 0, 0, -3 }, rotation = { 0, math.atan(0.5), 0 }, to = far })
far:add(plane { size = 40, position = { 0, 0, -6 }, lighting = "unlit", color = "#ffffff" })
path("front", { eye = { 0, 0, 0 }, target = { 0, 0, -1 }, projection = "orthographic", height = 4 })
path("inside", { eye = { 0, 0, -2.5 }, target = { 0, 0, -3 }, projection = "orthographic", height = 4 })
