-- The one call for each purchase of baselines 5, 7 and 8: one unit for each buyer.
-- Baseline 7 also names a stream, and gives the purchase to add to it.
local stock_key = KEYS[1]
local buyers_key = KEYS[2]
local stream_key = KEYS[3]
local buyer = ARGV[1]
local purchase = ARGV[2]
if redis.call('SISMEMBER', buyers_key, buyer) == 1 then return 0 end
if tonumber(redis.call('GET', stock_key)) < 1 then return 0 end
redis.call('DECR', stock_key)
redis.call('SADD', buyers_key, buyer)
if stream_key then
  redis.call('XADD', stream_key, '*', 'purchase', purchase)
end
return 1
