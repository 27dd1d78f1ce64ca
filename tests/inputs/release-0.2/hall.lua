-- Every kind of thing that format 1 has.
local glow = param("glow", { default = 1, min = 0, max = 2, help = "of the far side" })
local here = world("here", { sky = gradient { "#5aa8ec", "#d8f0ff" }, fog = { color = "#d8f0ff", density = 0.01 } })
local there = world("there", { sky = rgb("#602080", glow) })
here:add(hemisphere_light { intensity = 2 }, directional_light { position = { 1, 2, 3 } },
         plane { name = "floor", size = 20, rotation = { -math.pi / 2, 0, 0 }, color = "#86cc5a" },
         box { name = "crate", size = 0.6, position = function(t) return { t - 2, 0.3, 1 } end, color = "#c08040" },
         lens { name = "pane", shape = rectangle { size = 0.8 }, position = { 2, 1, 1 }, color = "#80c0ff" },
         time_field { position = { 0, 9, 0 } },
         emitter { name = "sparks", position = { -2, 2, 0 }, rate = 9, speed = 1, blend = "additive", clock = "local" })
there:add(octahedron { name = "gem", position = { 5, 1, -3 }, lighting = "unlit", color = "#ffa04a" })
link(here:add(portal { name = "door", shape = rectangle { size = { 1.6, 2 } }, position = { 0, 1, 0 } }),
     there:add(portal { shape = rectangle { size = { 1.6, 2 } }, position = { 5, 1, 0 }, rotation = { 0, math.pi, 0 } }))
path("approach", { keys = { { t = 0, eye = { 1, 1.6, 6 } }, { t = 1, eye = { 0, 1.4, 4 }, ease = "in-out" } } })
