-- A ring of mutually visible portals.
local hall = world("hall", { sky = "#8090b0", fog = { color = "#8090b0", density = 0.03 } })
hall:add(hemisphere_light { intensity = 3 }, disc { radius = 9, rotation = { -math.pi / 2, 0, 0 }, color = "#706050" },
         icosahedron { radius = 0.5, position = { 1, 0.5, 0 }, color = "#e04020" })
local doors = {}
for i = 1, 12 do
  local angle = i * math.pi / 6
  doors[i] = hall:add(portal { shape = rectangle { size = { 2.5, 3 } }, depth = 64, look_at = { 0, 1.5, 0 },
                               position = { 5 * math.sin(angle), 1.5, 5 * math.cos(angle) } })
end
for i = 1, 11, 2 do link(doors[i], doors[(i + 4) % 12 + 1]) end
path("look", { eye = { 0, 1.6, 3 }, target = { 0, 1.4, 0 }, fov = 70 })
