-- A glass sphere in front of a wall of four colors.
local stage = world("stage", { sky = "#000" })
for i, color in ipairs { "#f00", "#0f0", "#00f", "#fff" } do
  stage:add(plane { size = 40, position = { 0.9 + (i % 2 == 1 and -20 or 20), 0.6 + (i < 3 and 20 or -20), -5 },
                    lighting = "unlit", color = color })
end
stage:add(lens { name = "sphere", shape = sphere { radius = 1 }, position = { -0.4, 0.2, 0 },
                 ior = param("ior", { default = 1.5 }) })
path("front", { eye = { 0, 0, 4 }, target = { 0, 0, 0 }, fov = 45 })
