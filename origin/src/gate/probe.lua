#!lua
-- Runs each command that the gate uses, on keys that no sale has, and deletes them again. Like take.lua, it is
-- refused as a whole by a Redis that is full, read-only or short of replicas.
--
-- Returns why each command that was refused was refused.
local state_key, buyers_key, seen_key, queue_key, set_aside_key = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5]

-- If the keys could not be deleted, this stops the script before it has made any.
redis.call('UNLINK', unpack(KEYS))

local refusals = {}
for _, command in ipairs({
  { 'TIME' },
  { 'SET', state_key, '', 'PX', 1000 },
  { 'GET', state_key },
  { 'EXISTS', state_key },
  { 'HSET', buyers_key, 'buyer', '' },
  { 'HMGET', buyers_key, 'buyer' },
  { 'PEXPIRE', buyers_key, 1000 },
  { 'ZADD', seen_key, 0, 'order' },
  { 'ZMSCORE', seen_key, 'order' },
  { 'ZREMRANGEBYSCORE', seen_key, 0, 0 },
  { 'XADD', queue_key, '1-1', 'count', 0 },
  { 'XRANGE', queue_key, '-', '+' },
  { 'XDEL', queue_key, '1-1' },
  { 'LPUSH', set_aside_key, '' },
  { 'EXPIRE', set_aside_key, 1 },
  { 'LTRIM', set_aside_key, 0, 0 },
  { 'LLEN', set_aside_key },
}) do
  local reply = redis.pcall(unpack(command))
  if type(reply) == 'table' and reply.err then
    refusals[#refusals + 1] = command[1] .. ': ' .. reply.err
  end
end

redis.call('UNLINK', unpack(KEYS))
return refusals
