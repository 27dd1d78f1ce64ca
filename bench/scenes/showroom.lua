-- A reflective floor and ambient occlusion. peers/showroom.html is the same scene in three.js.
local pi, sin, cos = math.pi, math.sin, math.cos
local room = world("room", { sky = "#90b8e8" })
room:add(hemisphere_light { color = "#e0e8ff", ground = "#a09080", intensity = 2.2 },
         directional_light { color = "#ffe8c8", position = { 6, 7, 4 }, intensity = 1.2 },
         ambient_occlusion { radius = 0.8, strength = 1.5 },
         plane { size = 24, rotation = { -pi / 2, 0, 0 }, color = "#707078", roughness = 0, reflection = true },
         sphere { radius = 1, position = { 0, 1, 0 }, color = "#c04030", roughness = 0.4 })
for i = 0, 11 do
  local angle = pi * i / 6
  room:add(group { position = { 5 * sin(angle), 0, 5 * cos(angle) }, rotation = { 0, angle, 0 },
    box { size = { 1, 0.4, 1 }, position = { 0, 0.2, 0 }, color = "#e0d8c8" },
    cylinder { radius = 0.3, height = 2.6, segments = 24, position = { 0, 1.7, 0 }, color = "#e0d8c8" },
    box { size = { 0.9, 0.3, 0.9 }, position = { 0, 3.15, 0 }, color = "#e0d8c8" },
    box { size = 0.6, position = { 0.8, 0.3, -2 }, color = "#4070a0" } })
end
path("round", { target = { 0, 1, 0 }, fov = 45,
                eye = function(t) return { 10 * sin(0.2 * t + 0.26), 2.5, 10 * cos(0.2 * t + 0.26) } end })
