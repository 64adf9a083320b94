# What Redis adds to Lua 5.1, for selene.
base: lua51
globals:
  KEYS: { any: true }
  ARGV: { any: true }
  redis: { any: true }
  cjson: { any: true }
