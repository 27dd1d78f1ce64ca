local main = world('w') param('idle', { default = 1 })
main:add(box { name = 'seen', lighting = 'unlit', intensity = param('glow', { default = 0.3, min = 0, max = 1 }) }, box { name = 'unseen', position = { 0, 0, 99 } })
path('p', {})
