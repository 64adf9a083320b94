#!lua flags=allow-oom
-- Removes committed records from the stream, and copies the sale from the ledger to the gate.
-- Values are absolute and the stream is recounted, so running it twice, or late, does no harm.
--
-- KEYS: 1 the sale's state, 2 its buyers' counts, 3 the order ids seen, 4 the stream
--   Each call names its key as KEYS[n], because some hosted Clusters refuse a key in a variable.
-- ARGV[1]: JSON, the sale as the ledger has it
-- ARGV[2]: the origin's clock
-- ARGV[3]: how long the keys outlive the last sync
-- ARGV[4...]: ids of records that the ledger has decided
-- Returns {purchases in the stream, age of the oldest record in milliseconds}.

-- A newer version that no sync has confirmed for this long is from a ledger that has since been
-- restored.
local UNCONFIRMED_MS = 2000

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
for n = 4, #ARGV do
  redis.call('XDEL', KEYS[4], ARGV[n])
end

local state = { sale = cjson.decode(ARGV[1]), confirmed = now }
local is_readable, newer = pcall(function()
  local old = cjson.decode(redis.call('GET', KEYS[1]))
  local is_confirmed = math.abs(now - old.confirmed) < UNCONFIRMED_MS
  return old.sale.version > state.sale.version and is_confirmed and old
end)
if is_readable and newer then
  state = newer
end

state.queued, state.queued_count = {}, 0
local records = redis.call('XRANGE', KEYS[4], '-', '+')
for _, record in ipairs(records) do
  -- A malformed record holds no units. Recovery sets it aside.
  pcall(function()
    local fields = record[2]
    for sku, units in pairs(cjson.decode(fields[2])) do
      state.queued[sku] = (state.queued[sku] or 0) + units
    end
    state.queued_count = state.queued_count + fields[4]
  end)
end
redis.call('SET', KEYS[1], cjson.encode(state), 'PX', ARGV[3])

-- An expired link never reaches the gate, so its id need not be remembered.
redis.call('ZREMRANGEBYSCORE', KEYS[3], '-inf', ARGV[2])
redis.call('PEXPIRE', KEYS[2], ARGV[3])
redis.call('PEXPIRE', KEYS[3], ARGV[3])
redis.call('PEXPIRE', KEYS[4], ARGV[3])

-- After a failover the oldest record can seem to lie in the future. It is due for recovery all the
-- same.
local oldest_ms = records[1] and math.abs(now - string.match(records[1][1], '%d+')) or 0
return { state.queued_count, oldest_ms }
