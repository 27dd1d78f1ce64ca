local w = world('w'); -- fails with: s.lua:2: 'position'
w:add(box { position = function() return { 0 / 0, 0, 0 } end })
