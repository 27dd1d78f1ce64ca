world('w'):add(plane { size = 9, color = { 0.5, 0.5, 0.5 } }, hemisphere_light { intensity = 2, ground = '#fff' },
directional_light { position = { 0, 0, 1 } }, point_light { position = { 0, 0, 2 }, intensity = 4 })
path('p', { eye = { 0, 0, 4.5 }, target = { 0, 0, 0 }, fov = 90 })
