local w = world('w'); -- fails with: RF_ERROR_OUT_OF_RANGE s.lua:2: 'size'
w:add(box { size = -1 })
