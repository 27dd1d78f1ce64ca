local w = include 'common.lua' -- fails with: 100000000
w:add(sphere { instances = make_list(100000, get_origin) })
