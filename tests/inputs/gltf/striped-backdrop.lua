-- Draws the file parameter (a model, or a Lua square with the same material) in front of a striped backdrop.
local room = world("room", { sky = "#405060", environment = "studio", environment_intensity = 0.5 })
local stripes = texture { size = 64, paint = function(u) return math.floor(16 * u) % 2 end }
local file = param("file", { default = "" })
room:add(directional_light { position = { -0.5, 0.2, 2 }, intensity = 1.5 },
         plane { size = 8, position = { 0, 0, -2 }, lighting = "unlit", texture = stripes },
         file:match("lua$") and include(file) or model { file = file })
path("p", { eye = { 1.5, 0.7, 5 }, target = { 0, 0, 0 }, fov = 40 })
