local w = world('w'); -- fails with: RF_ERROR_LIMIT_EXCEEDED 64
local g = group {} g:add(g) w:add(g)
