#!lua flags=allow-oom
-- Deletes keys of generations that are neither live nor being built.
-- KEYS: the generations, then the keys. ARGV, for each: its generation, and who may own it.
local function pointer(field) return redis.call('HGET', KEYS[1], field) end

local function is_wanted(generation, owners)
  for name in string.gmatch(owners, '%S+') do
    local live = pointer('live:' .. name) or '0'
    if generation == live or generation == pointer('building:' .. name) then return true end
  end
  return false
end

for n = 1, #ARGV / 2 do
  if not is_wanted(ARGV[2 * n - 1], ARGV[2 * n]) then redis.call('UNLINK', KEYS[n + 1]) end
end
return false
