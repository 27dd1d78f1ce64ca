case('a', { size = '96x54', frames = 150 })
