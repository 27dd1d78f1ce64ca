local w = world('w'); -- fails with: RF_ERROR_INVALID_ARGUMENT no list items
w:add(box { position = { x = 1 } })
