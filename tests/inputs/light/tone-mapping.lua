-- Middle gray, white and a bright orange, each 20 pixels wide in a 60x20 frame.
tone_mapping "aces"
local chart = world("chart", {})
for i, color in ipairs { { 0.18, 0.18, 0.18 }, { 1, 1, 1 }, { 4, 1, 0.1 } } do
  chart:add(plane { size = 2, position = { 2 * i - 4, 0, -1 }, lighting = "unlit", color = color })
end
path("front", { eye = { 0, 0, 0 }, target = { 0, 0, -1 }, fov = 90 })
