defaults { size = '96x54' } -- fails with: s.lua:2: golden = 'b', but no case produces b.png
case('a', { golden = 'b' })
