case('a', { size = '320x180' })
