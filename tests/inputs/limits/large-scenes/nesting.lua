local w = include 'common.lua' -- fails with: 64 levels
local g = box {} for i = 1, 64 do g = group { g } end w:add(g)
