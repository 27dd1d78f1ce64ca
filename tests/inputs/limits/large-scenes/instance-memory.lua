local w = include 'common.lua' -- fails with: 512 MB
local list = make_list(200000, get_origin) for i = 1, 999 do w:add(plane { instances = list }) end
