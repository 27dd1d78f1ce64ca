world('w'):add(plane { size = 20, position = { -10.2, 0, 0 }, lighting = 'unlit', intensity = 1000 })
path('p', { eye = { 0, 0, 4.5 }, target = { 0, 0, 0 }, fov = 90 })
