-- negative_test(name, fields, check, fails_with) declares that the property `check` must fail on a faulty render.
-- With `fields.fault`, scenes/altered.lua injects that fault into the scene.
return function(name, fields, check, fails_with)
  local case_fields = { must_fail = "the render is deliberately faulty", fails_with = fails_with }
  for key, value in pairs(fields) do case_fields[key] = value end
  if case_fields.fault then case_fields.base, case_fields.scene = case_fields.scene, "scenes/altered.lua" end
  property(name, case_fields, check)
end
