local w = include 'common.lua' -- fails with: 32 point
for i = 1, 33 do w:add(point_light {}) end
