local w = world('w'); -- fails with: RF_ERROR_SYNTAX s.lua:3:
w:add(box {
