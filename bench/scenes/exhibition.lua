-- A statue that is small on screen, beyond a portal and a glass sphere, with further models around the portal.
local statue = param("statue", { default = "", help = "the model beyond the portal" })
local exhibits = param("exhibits", { default = "", help = "model files, separated by colons" })

local hall = world("hall", { sky = gradient { "#5aa8ec", "#d8f0ff" }, environment = "studio",
                             environment_intensity = 0.5 })
local garden = world("garden", { sky = gradient { "#203050", "#d0a080" } })
for _, target_world in ipairs { hall, garden } do
  target_world:add(hemisphere_light { intensity = 1 },
                   directional_light { position = { 3, 5, 4 }, intensity = 2, shadow = true },
                   disc { radius = 15, color = "#a09880", rotation = { -math.pi / 2, 0, 0 } })
end

hall:add(portal { shape = rectangle { size = { 2, 3 } }, position = { 0, 1.5, 0 }, to = garden },
         sphere { radius = 0.5, position = { 0.4, 1, 1.5 }, transmission = 1, thickness = 1, roughness = 0 })
garden:add(model { file = statue, size = 1.5, position = { 0, 0, -3 },
                   rotation = function(t) return { 0, t, 0 } end })

local count = 0
for file in exhibits:gmatch "[^:]+" do
  hall:add(model { file = file, size = 1.4, position = { (count % 2 * 2 - 1) * 2.2, 0, 1 - count // 2 * 2 } })
  count = count + 1
end

path("sway", { world = hall, target = { 0, 1, 0 }, eye = function(t) return { math.sin(t), 1.4, 6 } end })
