-- Baseline 6's one call for each purchase: one unit for each buyer, and nothing durable.
local stock_key = KEYS[1]
local buyers_key = KEYS[2]
local buyer = ARGV[1]
if redis.call('SISMEMBER', buyers_key, buyer) == 1 then return 0 end
if tonumber(redis.call('GET', stock_key)) < 1 then return 0 end
redis.call('DECR', stock_key)
redis.call('SADD', buyers_key, buyer)
return 1
