local w = include 'common.lua' -- fails with: 200000
w:add(box { instances = make_list(200001, get_origin) })
