local w = include 'common.lua' -- fails with: particles
for i = 1, 500 do w:add(emitter { bursts = { { t = 0, count = 900000 } }, life = 9 }) end
