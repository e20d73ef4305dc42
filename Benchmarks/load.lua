-- Sends one Call (see calls.py) through wrk, and prints the totals as a last line of JSON.
-- Arguments: method, body, first number, last number, random seed, file of tokens, file of paths.

function init(args)
  local method, body = args[1], args[2]
  local first, last = tonumber(args[3]), tonumber(args[4])
  math.randomseed(tonumber(args[5]))
  local tokens, paths = {}, {}
  for token in io.lines(args[6]) do
    tokens[#tokens + 1] = "Bearer " .. token
  end
  for path in io.lines(args[7]) do
    paths[#paths + 1] = path
  end

  local function build()
    local n = math.random(first, last)
    local path = paths[math.random(#paths)]
    local values = { n = n, next = n + 1, id = string.format("%015d", n), any = math.random(2 ^ 30) }
    values.key = string.format("%06x%09d", n * 10368889 % 2 ^ 24, n)
    if tokens[n] then
      wrk.headers["Authorization"] = tokens[n]
    end
    local content = body ~= "" and body:gsub("{(%a+)}", values) or nil
    return wrk.format(method, (path:gsub("{(%a+)}", values)), nil, content)
  end

  if first == last and body == "" and #paths == 1 then
    local fixed = build()
    request = function() return fixed end
  else
    request = build
  end
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    '{"requests":%d,"microseconds":%d,"p99":%d,"errors":{"connect":%d,"read":%d,"write":%d,"status":%d,"timeout":%d}}',
    summary.requests, summary.duration, latency:percentile(99),
    errors.connect, errors.read, errors.write, errors.status, errors.timeout))
end
