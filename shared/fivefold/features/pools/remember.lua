#!lua
-- Adds a game to both players' last matched games. The last key is the connection's own.
local at, game, kept, life_ms = unpack(ARGV)
for _, key in ipairs({KEYS[1], KEYS[2]}) do
  redis.call('ZADD', key, at, game)
  redis.call('ZREMRANGEBYRANK', key, 0, -kept - 1)
  redis.call('PEXPIRE', key, life_ms)
end
return false
