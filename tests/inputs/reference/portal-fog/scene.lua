-- A portal in fog, with or without a passthrough shader.
local has_shader = param("shaded", { default = true })
local w = world("w", { sky = "#4080e0", fog = { color = "#ffffff", density = 0.1 } })
w:add(portal { name = "portal", position = { 0, 1, 0 }, to = w, shader = has_shader and "passthrough.frag" or nil })
path("p", {})
