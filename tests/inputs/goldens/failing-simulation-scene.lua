world('w'):add(box { name = 'b', clock = 'local', position = function(t, _, now)
if now == 0.5 then error('half') end return { t, 0, 0 } end })
