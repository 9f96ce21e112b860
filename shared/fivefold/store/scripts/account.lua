#!lua flags=allow-oom
-- Replaces an account, if it is still as it was read and its name and e-mail are free.
-- A full store takes no new account, but signing out and erasing must still work.
local accounts, logins, names, log, leaving = unpack(KEYS)
local player, expected, record, old_name, name, old_email, email, change, erased_at, channel =
  unpack(ARGV)

if (redis.call('HGET', accounts, player) or '') ~= expected then return 'stale' end
if name ~= '' and (redis.call('HGET', logins, name) or player) ~= player then
  return 'name_taken'
end
if email ~= '' and (redis.call('HGET', logins, email) or player) ~= player then
  return 'email_taken'
end

redis.call('HSET', accounts, player, record)
if old_name ~= name then
  redis.call('HDEL', logins, old_name)
  redis.call('ZREM', names, old_name .. '\0' .. player)
  if name ~= '' then
    redis.call('HSET', logins, name, player)
    redis.call('ZADD', names, 0, name .. '\0' .. player)
  end
end
if old_email ~= email then
  redis.call('HDEL', logins, old_email)
  if email ~= '' then redis.call('HSET', logins, email, player) end
end
if change ~= '' then redis.call('XADD', log, '0-*', 'e', change) end
if erased_at ~= '' then redis.call('ZADD', leaving, erased_at, player) end
if expected ~= '' then redis.call('PUBLISH', channel, player) end
return false
