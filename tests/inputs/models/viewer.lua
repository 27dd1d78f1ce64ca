-- Draws the file parameter in its own coordinates, or with fit, scaled to a size of 2.
local fit = param("fit", { default = false })
world("room", { sky = "#405060", environment = "studio" })
  :add(model { file = param("file", { default = "" }), size = fit and 2 or nil })
path("p", { eye = { 2, 2.5, 5 }, target = { 0, 0.5, 0 }, fov = 40 })
