local order = '' for key in pairs { a = 1, b = 1, c = 1, d = 1, e = 1 } do order = order .. key end assert(order == 'abcde' and tostring {}:find('^table: %d+$') and tostring 'a: 0x1' == 'a: 0x1')
world('w'):add(box { color = { math.random(), 0, 0 }, emissive = function() return { 0, math.random(), 0 } end })
path('p', { eye = { 0, 0, 4.5 }, target = { 0, 0, 0 }, fov = 90 })
