defaults { size = '96x54' }
local function fail_as_dark() return false, 'too dark' end
property('right', { must_fail = 'x', fails_with = 'dark' }, fail_as_dark)
property('other', { must_fail = 'x', fails_with = 'pale' }, fail_as_dark)
property('passes', { must_fail = 'x' }, not_blank())
property('error', { must_fail = 'x' }, function(shot) shot:object('dor') end)
