local entries, count, last = {}, 0, ""
for i = 1, 20000 do entries["key " .. i] = i end
for key in next, entries do
  assert(key > last)
  count, last, entries[key] = count + 1, key, nil
end
assert(count == 20000 and next(entries) == nil and math.type(math.random(0)) == "integer")

local names = {}
for _, name in pairs { [print] = "print", [math.sin] = "math.sin", [math.cos] = "math.cos" } do names[#names + 1] = name end
print(table.concat(names, " "), {}, ("%s %p 100%%p"):format({}, function() end), tostring(math.sin))

world("w"):add(box { scale = function() print({}) return 1 end })
path("p", {})
