local w = include 'common.lua' -- fails with: 512 MB
for i = 1, 200 do w:add(sphere { segments = 2048, rings = 2048 - i }) end
