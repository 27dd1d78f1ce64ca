local w = include 'common.lua' -- fails with: 512 MB
w:add(sphere { segments = 2048, rings = 2048 }) world('x', { sky = cubemap { size = 4096, paint = get_origin } })
