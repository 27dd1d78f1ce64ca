local w = include 'common.lua' -- fails with: 256
w:add(polygon { points = make_list(257, function(i) return { math.cos(i / 41), math.sin(i / 41) } end) })
