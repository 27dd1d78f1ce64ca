local w = include 'common.lua' -- fails with: 1000000 particles
w:add(emitter { bursts = make_list(100, function() return { t = 0, count = 1e6 } end) })
