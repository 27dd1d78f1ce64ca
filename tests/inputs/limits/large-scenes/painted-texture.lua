local w = include 'common.lua' -- fails with: 4096
w:add(box { texture = texture { size = 4097, paint = function() return 1 end } })
