property('a', { scene = 'scene.lua' }, function(shot) pcall(shot.trace, shot, 1) shot:trace(1) end)
