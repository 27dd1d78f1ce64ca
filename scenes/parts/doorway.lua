-- doorway { name, width, height, bar, color, sill } is a framed rectangular portal. Other fields go to the portal.
return function(fields)
  local width, height, bar = fields.width or 1.6, fields.height or 2.6, fields.bar or 0.16
  local material = standard { color = fields.color, roughness = 0.5 }
  local door = portal(fields)
  door.width, door.height, door.bar, door.color, door.sill = nil, nil, nil, nil, nil
  door.shape = rectangle { size = { width, height } }
  local frame = door:add(group { name = fields.name .. "-frame" })
  for side = -1, 1, 2 do
    frame:add(box { size = { bar, height, bar }, position = { side * (width + bar) / 2, 0, 0 }, material = material })
    if side > 0 or fields.sill then
      frame:add(box { size = { width + 2 * bar, bar, bar }, position = { 0, side * (height + bar) / 2, 0 },
                      material = material })
    end
  end
  return door
end
