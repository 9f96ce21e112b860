#!lua flags=no-writes
-- How many commands wait in a queue. An entry that is no batch counts as one.
local depth = 0
for _, entry in ipairs(redis.call('XRANGE', KEYS[1], '-', '+', 'COUNT', ARGV[1])) do
  depth = depth + (entry[2][1] == 'n' and tonumber(string.match(entry[2][2], '^%d+$') or '') or 1)
end
return depth
