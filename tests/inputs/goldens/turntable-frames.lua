defaults { size = { 192 / 2, 108 / 2 } } case('a', { camera = 'turntable', frames = 3, fps = 7 }) case('ab', {})
