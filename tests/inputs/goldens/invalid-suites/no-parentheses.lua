defaults { size = '96x54' } -- fails with: s.lua:2: write not_blank() with parentheses
property('a', {}, not_blank)
