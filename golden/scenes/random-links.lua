local links, landmark, radius = include "poses.lua" (param("number", { default = 1 }))
local worlds = { world("first"), world("second"), world("third", { sky = "#404040" }) }

for i, poses in ipairs(links) do
  local entry, exit = worlds[i]:add(portal(poses[1])), worlds[i + 1]:add(portal(poses[2]))
  entry.shape, entry.to, entry.double_sided = rectangle { size = 4 }, exit, true
end
worlds[3]:add(sphere { name = "landmark", radius = radius, position = landmark, lighting = "unlit", color = "#0000ff" })

path("still", { eye = { 0, 0, 4 }, target = { 0, 0, 0 }, fov = 40 })
