local w = world('w', { sky = gradient { '#123', { 0.5, { 1, 1, 1 } } }, fog = { density = 0.1 } })
local n = param('n', { default = 2, min = 0, max = 3, integer = true })
w:add(sphere { radius = 1, segments = 30, position = { 0, 1, function(t) return t * 1 end }, scale = 1, instances = { { 1, 0, 0 }, { scale = 1 } } },
polygon { points = { { 0, 0 }, { 1, 0 }, { 1, 1 } }, texture = texture { size = 2, paint = function() return 1, 0, 1 end } },
emitter { rate = 9, life = { 1, 2 }, size = { 1, 0 }, bursts = { { t = 0, count = 3 } }, clock = 'local', trail { seconds = 1 } },
lens { shape = box { size = 1 }, reach = 0.1, position = { 1, 1, 1 } }, time_field { radius = 1 }, point_light { range = 3 })
link(w:add(portal { position = { 0, 1, -2 }, depth = 3, scale = 1 }), w:add(portal { rotation = { 0, 3, 0 }, position = { 0, 1, 6 } }))
path('p', { near = 0.1, keys = { { t = 0, eye = { 0, 1, 5 } }, { t = 1, eye = { 0, 1, -9 }, fov = 60 } }, curve = 'smooth' })
