defaults { size = '96x54' }
case('a', { times = { 0, 1 } }) case('b', { sweep = { swirl = { 0, 2 } } })
