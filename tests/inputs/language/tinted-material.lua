world('w'):add(plane { size = 9, shader = 'lib/a.frag', uniforms = { tint = function(t) return { t, 0, 0 } end,
image = texture { size = 2, paint = function() return 1 end } } })
path('p', { eye = { 0, 0, 4.5 }, target = { 0, 0, 0 }, fov = 90 })
