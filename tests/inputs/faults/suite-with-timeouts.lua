case('slow', { shader = 'slow.glsl', size = '2000x2000', time_limit = 1 })
property('stuck', { size = '8x8' }, function() while true do end end)
property('fine', { size = '8x8', time_limit = 99 }, not_blank())
