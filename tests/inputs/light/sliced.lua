-- Seen from above at 400x200, one meter of the floor is 20 pixels. At 1 s, half of a 4 m bar has crossed a portal.
local w = world("w", { sky = "#000" })
w:add(directional_light { position = { 0, 1, 1 }, intensity = math.pi, shadow = true },
      plane { size = 40, rotation = { -math.pi / 2, 0, 0 }, receives_shadow = param("receives", { default = true }) })
link(w:add(portal { position = { -4, 2, 0 }, rotation = { 0, -math.pi / 2, 0 }, casts_shadow = false }),
     w:add(portal { position = { 4, 2, 0 }, rotation = { 0, math.pi / 2, 0 }, casts_shadow = false }))
w:add(box { size = { 4, 0.5, 0.5 }, position = function(t) return { 3 * math.min(t, 1) - 7, 2, 0 } end })
path("p", { eye = function(t) return { 0.05 * math.max(t - 2, 0), 50, 0 } end, up = { 0, 0, -1 },
            fov = 2 * math.deg(math.atan(0.1)),
            target = function(t) return { 0.05 * math.max(t - 2, 0), 0, 0 } end })
