-- A specular highlight that is smaller than the triangles of its sphere.
local roughness = param("roughness", { default = 0.15, min = 0, max = 1 })
local w = world("w", { sky = "#000000" })
w:add(sphere { radius = 0.3, position = { 0, 1, 0 }, roughness = roughness, color = "#802020",
               rotation = function(t) return { 0.3, 0.2 * t, 0 } end })
w:add(directional_light { position = { 1, 2, 3 }, intensity = 3 })
path("p", { eye = { 0, 1, 5 } })
