-- A shadow-casting directional light and bloom. peers/courtyard.html is the same scene in three.js.
local pi, sin, cos = math.pi, math.sin, math.cos
local yard = world("yard", { sky = "#90b8e8" })
yard:add(hemisphere_light { color = "#b0c8ff", ground = "#806040", intensity = 1 },
         directional_light { color = "#ffe8c8", position = { 6, 7, 4 }, intensity = 3, shadow = true },
         plane { size = 60, rotation = { -pi / 2, 0, 0 }, color = "#b0a890" },
         sphere { radius = 1, position = { 0, 1, 0 }, color = "#c04030", roughness = 0.4 },
         bloom { strength = 0.5, threshold = 1, radius = 0.2 })
for i = 0, 11 do
  local angle = pi * i / 6
  yard:add(group { position = { 6 * sin(angle), 0, 6 * cos(angle) }, rotation = { 0, angle, 0 },
    cylinder { radius = 0.3, height = 3, segments = 24, position = { 0, 1.5, 0 }, color = "#e0d8c8" },
    box { size = { 0.9, 0.3, 0.9 }, position = { 0, 3.15, 0 }, color = "#e0d8c8" },
    box { size = 0.6, position = { 1.5, 0.3, -2 }, color = "#4070a0" } })
end
for i = 0, 2 do
  yard:add(sphere { radius = 0.2, segments = 24, rings = 12, color = "#000", emissive = "#40c0ff",
                    emissive_intensity = 8,
                    position = function(t) return { 2 * sin(t + 2.1 * i), 1.5, 2 * cos(t + 2.1 * i) } end })
end
path("round", { target = { 0, 1, 0 }, fov = 45,
                eye = function(t) return { 12 * sin(0.2 * t), 5, 12 * cos(0.2 * t) } end })
