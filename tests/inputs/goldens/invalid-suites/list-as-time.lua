defaults { size = '96x54' } -- fails with: s.lua:2: 'time' cannot be a table; for several values use times
case('a', { time = { 1, 2 } })
