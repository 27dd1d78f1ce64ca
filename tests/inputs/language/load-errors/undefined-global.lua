local w = world('w'); -- fails with: RF_ERROR_UNKNOWN_NAME s.lua:2: 'red'
w:add(box { color = red })
