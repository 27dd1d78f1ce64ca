local w = include 'common.lua' -- fails with: 8 directional
for i = 1, 9 do w:add(directional_light {}) end
