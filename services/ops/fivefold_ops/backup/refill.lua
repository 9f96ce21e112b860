#!lua
-- Puts streams back from a backup, with the ids that they had.
-- ARGV, for each stream: how many values follow, then an id and an entry in turn.
local arg = 1
for number = 1, #KEYS - 1 do
  local last = arg + tonumber(ARGV[arg])
  for id = arg + 1, last, 2 do redis.call('XADD', KEYS[number], ARGV[id], 'e', ARGV[id + 1]) end
  arg = last + 1
end
return false
