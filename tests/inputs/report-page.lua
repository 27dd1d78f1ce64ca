-- One case for each outcome that the report page shows.
case("pending", { skip = "not ported" })
case("crash", { command = { "sh", "-c", "echo '<b>no device'; exit 1", "{out}" } })
case("retried", {
  command = { "sh", "-c", 'test -e marker && cp a/00000.png "$0"; touch marker', "{out}" },
  retries = 1,
  golden = false,
  properties = { not_blank() },
})
property("hidden", { size = "32x18" }, function(shot)
  shot:with({ hide = "sparks" }):render()
  return false
end)
