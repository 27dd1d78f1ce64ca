path('custom', { target = { 0, 0, 0 }, keys = { { t = 0, eye = { 0, 0, 8 } }, { t = 2, eye = { 4, 0, 8 }, ease = 'in' } } })
