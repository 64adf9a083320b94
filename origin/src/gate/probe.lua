#!lua
-- Runs each command that the gate uses, on keys that no sale has, and deletes them again. Like
-- take.lua, it is refused as a whole by a Redis that is full, read-only or short of replicas, and
-- it names each key as KEYS[n].
--
-- KEYS: 1 to 4 as in take.lua, 5 the set-aside list
-- Returns a reason for each command that was refused.

-- If the keys could not be deleted, this stops the script before it has made any.
redis.call('UNLINK', KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5])

local refusals = {}
local function note(command, reply)
  if type(reply) == 'table' and reply.err then
    refusals[#refusals + 1] = command .. ': ' .. reply.err
  end
end

note('TIME', redis.pcall('TIME'))
note('SET', redis.pcall('SET', KEYS[1], '', 'PX', 1000))
note('GET', redis.pcall('GET', KEYS[1]))
note('HSET', redis.pcall('HSET', KEYS[2], 'buyer', ''))
note('HMGET', redis.pcall('HMGET', KEYS[2], 'buyer'))
note('PEXPIRE', redis.pcall('PEXPIRE', KEYS[2], 1000))
note('ZADD', redis.pcall('ZADD', KEYS[3], 0, 'order'))
note('ZMSCORE', redis.pcall('ZMSCORE', KEYS[3], 'order'))
note('ZREMRANGEBYSCORE', redis.pcall('ZREMRANGEBYSCORE', KEYS[3], 0, 0))
note('XADD', redis.pcall('XADD', KEYS[4], '1-1', 'count', 0))
note('XRANGE', redis.pcall('XRANGE', KEYS[4], '-', '+'))
note('XDEL', redis.pcall('XDEL', KEYS[4], '1-1'))
note('LPUSH', redis.pcall('LPUSH', KEYS[5], ''))
note('EXPIRE', redis.pcall('EXPIRE', KEYS[5], 1))
note('LTRIM', redis.pcall('LTRIM', KEYS[5], 0, 0))
note('LLEN', redis.pcall('LLEN', KEYS[5]))

redis.call('UNLINK', KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5])
return refusals
