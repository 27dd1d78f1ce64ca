local w = include 'common.lua' -- fails with: 1000000 particles
w:add(emitter { rate = 1e6, life = 9, warmup = 9 })
