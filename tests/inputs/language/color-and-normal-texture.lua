world('w'):add(box { visible = false, normal_texture = 't.png' }, plane { size = 9, lighting = 'unlit', texture = 't.png' })
path('p', { eye = { 0, 0, 4.5 }, target = { 0, 0, 0 }, fov = 90 })
