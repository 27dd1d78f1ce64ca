local w = include 'common.lua' -- fails with: 200000
for i = 0, 200000 do w:add(group {}) end
