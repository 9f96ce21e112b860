#!lua flags=allow-oom
-- Removes each member in ARGV from the index, unless its player's list has that entry.
local index, indexed = unpack(KEYS)

for _, member in ipairs(ARGV) do
  local entry, player = member:match('^(.*)%z(.*)$')
  local listed = player and redis.call('HGET', indexed, player)
  if not (listed and ('\n' .. listed .. '\n'):find('\n' .. entry .. '\n', 1, true)) then
    redis.call('ZREM', index, member)
  end
end
