#!lua flags=allow-oom
-- Replaces an account, if it is still as it was read and its name and e-mail are free.
-- A full store takes no new account, but signing out and erasing must still work.
-- Gives nothing, 'stale', or the entry of the index that is taken.
local accounts, log, leaving, index, indexed, ban_ends, actions = unpack(KEYS)
local player, expected, account, change, left_at, channel, entries, claims, ban_end, action =
  unpack(ARGV)

if (redis.call('HGET', accounts, player) or '') ~= expected then return 'stale' end
for entry in claims:gmatch('[^\n]+') do
  local from, to = '[' .. entry .. '\0', '(' .. entry .. '\1'
  for _, member in ipairs(redis.call('ZRANGE', index, from, to, 'BYLEX', 'LIMIT', 0, 2)) do
    if member ~= entry .. '\0' .. player then return entry end
  end
end

redis.call('HSET', accounts, player, account)
local listed = redis.call('HGET', indexed, player) or ''
if listed ~= entries then
  for entry in listed:gmatch('[^\n]+') do redis.call('ZREM', index, entry .. '\0' .. player) end
  for entry in entries:gmatch('[^\n]+') do redis.call('ZADD', index, 0, entry .. '\0' .. player) end
  if entries == '' then
    redis.call('HDEL', indexed, player)
  else
    redis.call('HSET', indexed, player, entries)
  end
end
if change ~= '' then redis.call('XADD', log, '0-*', 'e', change) end
if left_at ~= '' then redis.call('ZADD', leaving, left_at, player) end
if ban_end ~= '' then
  redis.call('ZADD', ban_ends, ban_end, player)
else
  redis.call('ZREM', ban_ends, player)
end
if action ~= '' then redis.call('XADD', actions, '0-*', 'e', action) end
if expected ~= '' then redis.call('PUBLISH', channel, player) end
return false
