#!lua
-- Adds words to a report's text, unless it has them. Gives 0 if that would make it too long.
-- KEYS: the texts. ARGV: the field, the words, the most characters.
local old, words = redis.call('HGET', KEYS[1], ARGV[1]) or '', ARGV[2]
if string.find(old, words, 1, true) then
  return 1
end
local text = string.find(words, old, 1, true) and words or old .. '\n\n' .. words
-- In UTF-8, each character has one byte that is outside this range.
local _, characters = string.gsub(text, '[^\128-\191]', '')
if characters > tonumber(ARGV[3]) then
  return 0
end
redis.call('HSET', KEYS[1], ARGV[1], text)
return 1
