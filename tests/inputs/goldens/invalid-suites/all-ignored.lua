defaults { size = '96x54' } -- fails with: ignored
case('a', { ignore = { 0, 0, 96, 54 } })
