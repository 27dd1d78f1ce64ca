world('w'):add(box { position = { 20, 0, 0 }, size = 2, lighting = 'unlit', color = '#00c000', vertex_shader = 'move.vert', displacement = 20 })
path('p', { eye = { 0, 0, 4.5 }, target = { 0, 0, 0 }, fov = 90 })
