world('w'):add(box { scale = function(t)
if t > 1 then error('too late') end return 1 end })
path('p', {})
