-- A wall fills the frame. A portal and a blended card are in front of the wall, and another portal is hidden behind it.
local here, there = world("here"), world("there", { sky = "#00ff00", fog = { color = "#ffffff", density = 0.1 } })
here:add(hemisphere_light { intensity = 2 }, directional_light { position = { 1, 1, 3 } },
         plane { name = "wall", size = 100, position = { 0, 0, -2 }, color = "#c0b0a0" },
         plane { name = "card", position = { 2, 0, 0 }, opacity = 0.5, lighting = "unlit" },
         plane { name = "rug", position = { 3, 2, -2 } },
         portal { name = "door", shape = rectangle { size = 2 }, to = there },
         portal { name = "hidden", position = { -3, 0, -4 }, to = there },
         portal { name = "behind", position = { 0, 0, 9 }, to = there })
there:add(box { name = "before", position = { 0, 0, 2 } }, box { name = "beyond", position = { 0, 0, -3 } })
path("p", { eye = { 0, 0, 5 }, target = { 0, 0, 0 }, fov = 90 })
