-- Runs of draws that can be instanced: tinted and shadowed boxes, mirrored ones, spheres, and blended planes.
-- Each row has its own distance, so that sorting by depth keeps its draws consecutive.
local main = world("w", { sky = "#345" })
local function make_row(y, z, x_scale)
  local instances = {}
  for i = 1, 5 do
    instances[i] = { position = { i - 3, y, z - 0.1 * i }, rotation = { 0.1 * i, 0.2 * i, 0 },
                     scale = { x_scale, 0.6 + 0.1 * i, 1 }, color = ({ "#f44", "#4f4", "#44f", "#ff4", "#4ff" })[i] }
  end
  return instances
end
main:add(directional_light { position = { 1, 2, 3 }, shadow = true })
main:add(plane { size = 20, position = { 0, 0, -7 } })
main:add(box { size = 0.5, instances = make_row(2, -4, 1) })
main:add(box { size = 0.5, instances = make_row(0.7, -2, -1) })
main:add(sphere { radius = 0.3, instances = make_row(-0.3, 0, 1) })
main:add(plane { size = 1.4, lighting = "unlit", opacity = 0.5, instances = make_row(-1.2, 1, 1) })
path("p", { duration = 0.1, eye = function(t) return { 10 * t, 0, 5 } end, target = { 0, 0, 0 } })
