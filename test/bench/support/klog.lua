-- What a careful user would write: the header, quoted pairs and a simple state.
-- It does less than the plugin: no escapes, unquoted values, year or causes.
local severities = { I = "info", W = "warning", E = "error", F = "fatal" }
local changes = {
  { "^attempting to acquire leader lease", "candidate" },
  { "^successfully acquired lease", "leader" },
  { "^failed to renew lease", "lost" },
}
local states = {}

function enrich(tag, timestamp, record)
  local letter, time, pid, file, line, body =
    string.match(record.log, "^([IWEF])(%d%d%d%d [%d:.]+) +(%d+) ([^:]+):(%d+)%] (.*)$")
  if not letter then
    return 0, timestamp, record
  end
  record.severity, record.klog_time, record.klog_pid = severities[letter], time, tonumber(pid)
  record.source_file, record.source_line, record.message = file, tonumber(line), body

  local message, pairs = string.match(body, '^"([^"]*)"(.*)$')
  if message then
    record.message = message
    for key, value in string.gmatch(pairs, ' ([%w_.-]+)="([^"]*)"') do
      record.klog_fields = record.klog_fields or {}
      record.klog_fields[key] = value
    end
  end

  if file == "leaderelection.go" then
    for _, change in ipairs(changes) do
      if string.find(body, change[1]) then
        states[pid] = change[2]
      end
    end
  end
  record.leader_state = states[pid]
  return 2, timestamp, record
end
