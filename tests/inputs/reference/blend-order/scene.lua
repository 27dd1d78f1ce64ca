-- Red and blue at 50% opacity. With `order` on, the front surface is an overlay, which is drawn last.
local kind = param("kind", { default = "floating", choices = { "floating", "submerged", "crossed", "inside" } })
local expected_order = param("order", { default = "off", choices = { "off", "on", "reversed" } })
local w, horizontal = world("w", { sky = "#fff" }), { -math.pi / 2, 0, 0 }
local function add_shape(shape, color, is_in_front, fields)
  fields.color, fields.opacity, fields.lighting = color, 0.5, "unlit"
  fields.overlay = expected_order == (is_in_front and "on" or "reversed")
  w:add(shape(fields))
end
if kind == "floating" then -- over water whose center is nearer
  add_shape(plane, "#00f", false, { size = 40, rotation = horizontal })
  add_shape(sphere, "#f00", true, { position = { 0, 1.2, -6 } })
elseif kind == "submerged" then
  add_shape(plane, "#00f", true, { size = 40, rotation = horizontal, position = { 0, 0, -12 } })
  add_shape(box, "#f00", false, { position = { 0, -1, 0 } })
elseif kind == "inside" then
  add_shape(sphere, "#00f", true, { radius = 2 })
  add_shape(sphere, "#f00", false, { radius = 0.5, position = { 0, 0.5, 1 } })
elseif expected_order == "off" then
  add_shape(plane, "#00f", false, { size = 9, rotation = horizontal })
  add_shape(plane, "#f00", false, { size = 3 })
else -- the water in two parts, in front of the pane and behind it
  add_shape(plane, "#f00", false, { size = 3 })
  add_shape(plane, "#00f", true, { size = { 9, 4.5 }, rotation = horizontal, position = { 0, 0, 2.25 } })
  add_shape(plane, "#00f", false, { size = { 9, 4.5 }, rotation = horizontal, position = { 0, 0, -2.25 } })
end
path("p", { eye = { 0, 4, 7 }, target = { 0, 0, 0 } })
