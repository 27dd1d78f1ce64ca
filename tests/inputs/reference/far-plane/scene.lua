local w = world("w", { sky = "#203040" })
w:add(plane { size = 150, position = { 0, 1, -199 }, lighting = "unlit", color = "#e08020" })
w:add(plane { size = 10, position = { 100, 1, -199 }, lighting = "unlit", color = "#e08020" })
path("p", { eye = { 0, 1, 0 }, target = { 0, 1, -1 } })
