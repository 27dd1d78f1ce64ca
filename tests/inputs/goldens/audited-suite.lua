defaults { size = '96x54' }
case('a', { scene = 'scene.lua' }) survivor('scene.lua: slip time', 'it is still')
