#!lua flags=allow-oom
-- Commits one batch of a partition. A script is never rolled back, so it checks all before it
-- writes anything, and it may pass maxmemory: commands that were taken must be able to drain.
--
-- KEYS: cursor, commands, dead letters, then one for each append and one for each field.
-- ARGV: the eight below, then an entry for each append, a name and a value for each field
-- (an empty value deletes), each dead letter, and a channel and a text for each message.
local expected, fence, cursor, deadline = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])
local appends, fields, letters = tonumber(ARGV[5]), tonumber(ARGV[6]), tonumber(ARGV[7])
local letters_kept = ARGV[8]

local found = redis.call('GET', KEYS[1]) or ''
if found ~= expected then
  return 'expected the cursor "' .. expected .. '", found "' .. found .. '"'
end
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
if deadline > 0 and now > deadline then
  return 'expected to commit by ' .. deadline .. ', but it is ' .. now
end
-- Each of these fails on a key of the wrong type.
redis.call('XLEN', KEYS[3])
for key = 4, 3 + appends do redis.call('XLEN', KEYS[key]) end
for key = 4 + appends, 3 + appends + fields do redis.call('HLEN', KEYS[key]) end

local arg = 9
for key = 4, 3 + appends do
  redis.call('XADD', KEYS[key], '0-*', 'e', ARGV[arg])
  arg = arg + 1
end
for key = 4 + appends, 3 + appends + fields do
  if ARGV[arg + 1] == '' then
    redis.call('HDEL', KEYS[key], ARGV[arg])
  else
    redis.call('HSET', KEYS[key], ARGV[arg], ARGV[arg + 1])
  end
  arg = arg + 2
end
for _ = 1, letters do
  redis.call('XADD', KEYS[3], 'MAXLEN', letters_kept, '*', 'e', ARGV[arg])
  arg = arg + 1
end
redis.call('SET', KEYS[1], fence)
redis.call('XTRIM', KEYS[2], 'MINID', cursor)
redis.call('XDEL', KEYS[2], cursor)
for message = arg, #ARGV, 2 do
  redis.call('PUBLISH', ARGV[message], ARGV[message + 1])
end
return false
