function _G.make_list(count, make_item) local list = {} for i = 1, count do list[i] = make_item(i) end return list end
function _G.get_origin() return { 0, 0, 0 } end
path('p', {})
return world('w')
