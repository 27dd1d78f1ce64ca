local w = include 'common.lua' -- fails with: 1000000
local list = make_list(200000, get_origin) for i = 1, 6 do w:add(plane { instances = list }) end
