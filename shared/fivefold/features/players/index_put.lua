#!lua flags=allow-oom
-- Replaces players' entries in the index, as account.lua does, if their accounts are still as read.
-- ARGV, for each: the id, the account and its entries. Gives the ids whose account has changed.
-- A full store must still migrate.
local accounts, index, indexed = unpack(KEYS)

local changed = {}
for arg = 1, #ARGV, 3 do
  local player, account, entries = unpack(ARGV, arg, arg + 2)
  if (redis.call('HGET', accounts, player) or '') ~= account then
    changed[#changed + 1] = player
  else
    local listed = redis.call('HGET', indexed, player) or ''
    if listed ~= entries then
      for entry in listed:gmatch('[^\n]+') do redis.call('ZREM', index, entry .. '\0' .. player) end
      if entries == '' then
        redis.call('HDEL', indexed, player)
      else
        redis.call('HSET', indexed, player, entries)
      end
    end
    for entry in entries:gmatch('[^\n]+') do
      redis.call('ZADD', index, 0, entry .. '\0' .. player)
    end
  end
end
return changed
