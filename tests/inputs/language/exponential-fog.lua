world('w', { fog = { color = { 0, 0, 0.5 }, density = 0.2 } }):add(plane { size = 2, lighting = 'unlit', color = { 0.5, 0, 0 } })
path('p', { eye = { 0, 0, 4.5 }, target = { 0, 0, 0 }, fov = 90 })
