#!lua
-- Queues a batch of commands, unless the queue is too long.
-- KEYS: commands, cursor. ARGV: limit, count, batch.
if redis.call('XLEN', KEYS[1]) >= tonumber(ARGV[1]) then
  return 0
end
-- Nothing is promised about a command before its commit, so it is not worth an fsync.
redis.set_repl(redis.REPL_REPLICA)

local function add(id)
  return redis.call('XADD', KEYS[1], id, 'n', ARGV[2], 'p', ARGV[3])
end
local function parts(id)
  local time, number = string.match(id, '^(%d+)-(%d+)')
  return tonumber(time), tonumber(number)
end

local id = add('*')
local time, number = parts(id)
local handled_time, handled_number = parts(redis.call('GET', KEYS[2]) or '0-0')
-- A restart forgets the last id. If the clock went back too, no worker would see this entry.
if time < handled_time or (time == handled_time and number <= handled_number) then
  redis.call('XDEL', KEYS[1], id)
  add(string.format('%d-0', handled_time + 1))
end
return 1
