-- A saturated additive-display square over a dark sky, out of focus. At 400x200 it is 40 pixels wide.
local stage = world("stage", { sky = "#304050" })
stage:add(plane { size = 8, position = { 0, 0, -20 }, lighting = "unlit", color = "#ff8000",
                  blend = "additive-display" },
          depth_of_field { focus = 5, blur = param("blur", { default = 0.04 }) })
path("p", { eye = { 0, 0, 0 }, target = { 0, 0, -1 }, fov = 90 })
