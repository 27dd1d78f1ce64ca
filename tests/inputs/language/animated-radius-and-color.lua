local function get_radius(t) return t end
local w = world('w')
for i = 1, 9000 do w:add(sphere { radius = get_radius, position = { 0, 0, 9 } }) end
w:add(sphere { radius = get_radius, lighting = 'unlit', color = '#00c000' }, particles { positions = { { 3, 0, 0 } },
shape = 'square', size = 2, color = { function(t) return t / 8 end, 0, 0 } })
path('p', { eye = { 0, 0, 4.5 }, target = { 0, 0, 0 }, fov = 90 })
