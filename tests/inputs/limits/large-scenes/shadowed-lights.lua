local w = include 'common.lua' -- fails with: 8 lights with shadows
for i = 1, 9 do w:add(point_light { shadow = true }) end
