local w = world('w'); -- fails with: s.lua:3: the function for 'scale'
local n = 0
w:add(box { scale = function() n = n + 1 return n end })
