#!lua flags=allow-oom
-- Commits one batch of a partition. A script is never rolled back, so it checks all before it
-- writes anything, and it may pass maxmemory: commands that were taken must be able to drain.
--
-- After the named KEYS comes one for each append, each field, each member and each trim.
-- After the named ARGV come an entry for each append, a name and a value for each field, a member
-- and a score for each member, a length for each trim, each dead letter, and a channel and a text
-- for each message.
-- An empty value or score removes.
local cursor_key, queue, dead_letters = KEYS[1], KEYS[2], KEYS[3]
local expected, fence, cursor, deadline, letters_kept, appends, fields, members, trims, letters =
  unpack(ARGV, 1, 10)
local first_append, arg = 4, 11
local first_field = first_append + appends
local first_member = first_field + fields
local last_member = first_member + members - 1

local found = redis.call('GET', cursor_key) or ''
if found ~= expected then
  return 'expected the cursor "' .. expected .. '", found "' .. found .. '"'
end
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
if deadline ~= '0' and now > tonumber(deadline) then
  return 'expected to commit by ' .. deadline .. ', but it is ' .. now
end
-- Each of these fails on a key of the wrong type.
redis.call('XLEN', dead_letters)
for key = first_append, first_field - 1 do redis.call('XLEN', KEYS[key]) end
for key = first_field, first_member - 1 do redis.call('HLEN', KEYS[key]) end
for key = first_member, last_member do redis.call('ZCARD', KEYS[key]) end

for key = first_append, first_field - 1 do
  redis.call('XADD', KEYS[key], '0-*', 'e', ARGV[arg])
  arg = arg + 1
end
for key = first_field, first_member - 1 do
  local name, value = ARGV[arg], ARGV[arg + 1]
  if value == '' then redis.call('HDEL', KEYS[key], name)
  else redis.call('HSET', KEYS[key], name, value) end
  arg = arg + 2
end
for key = first_member, last_member do
  local member, score = ARGV[arg], ARGV[arg + 1]
  if score == '' then redis.call('ZREM', KEYS[key], member)
  else redis.call('ZADD', KEYS[key], score, member) end
  arg = arg + 2
end
for key = last_member + 1, last_member + trims do
  redis.call('XTRIM', KEYS[key], 'MAXLEN', '~', ARGV[arg])
  arg = arg + 1
end
for _ = 1, tonumber(letters) do
  redis.call('XADD', dead_letters, 'MAXLEN', letters_kept, '*', 'e', ARGV[arg])
  arg = arg + 1
end
redis.call('SET', cursor_key, fence)
redis.call('XTRIM', queue, 'MINID', cursor)
redis.call('XDEL', queue, cursor)
for message = arg, #ARGV, 2 do
  redis.call('PUBLISH', ARGV[message], ARGV[message + 1])
end
return false
