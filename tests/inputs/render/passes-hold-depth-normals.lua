world('w'):add(plane { name = 'wall' })
path('p', { eye = { 0, 0, 2.5 }, target = { 0, 0, 0 }, far = 10 })
