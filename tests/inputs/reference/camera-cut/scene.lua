local a, b = world("a", { sky = "#ff0000" }), world("b", { sky = "#0000ff" })
a:add(portal { shape = disc { radius = 1 }, position = { 0, 1, 0 }, to = b })
a:add(box { name = "loop", size = 0.2, position = function(t) return { 0.5, 1, -3 + (2 * t) % 2 } end })
path("p", { keys = { { t = 0, eye = { 0, 1, 5 } }, { t = 1, eye = { 0, 1, -5 }, ease = "step" },
                     { t = 2, eye = { 0, 1, -5 } } } })
path("jump", { eye = function(t) return { 0, 1, t < 1.003 and 5 or -5 } end })
path("dash", { keys = { { t = 1.002, eye = { 0, 1, 5 } }, { t = 1.004, eye = { 0, 1, -5 } } } })
