#!lua flags=allow-oom
-- Appends to the record, and sets or deletes a field of a hash in the same step.
-- With `expected`, it does so only if that is the record's last entry. Gives 1, or 0 if not.
local record, hash = unpack(KEYS)
local expected, entry, field, value = unpack(ARGV)

local last = redis.call('XREVRANGE', record, '+', '-', 'COUNT', 1)[1]
if expected ~= '' and (last and last[1] or '0-0') ~= expected then return 0 end
redis.call('XADD', record, '0-*', 'e', entry)
if value ~= '' then
  redis.call('HSET', hash, field, value)
elseif field ~= '' then
  redis.call('HDEL', hash, field)
end
return 1
