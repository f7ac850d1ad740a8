-- The peer for recording, in LuaJIT: from columns to one vertex of 32 bytes for each particle, with
-- a colour that fades over its life. Prints the least seconds that a frame takes.

local ffi = require("ffi")
local count = tonumber(arg[1])

local function column()
  local values = ffi.new("float[?]", count)
  for i = 0, count - 1 do values[i] = 50 + math.random() end
  return values
end
local xs, ys, zs, sizes, births, lifetimes = column(), column(), column(), column(), column(), column()
local vertices = ffi.new("float[?][8]", count)

local function record(now)
  for i = 0, count - 1 do
    local vertex, life = vertices[i], (now - births[i]) / lifetimes[i]
    vertex[0], vertex[1], vertex[2], vertex[3] = xs[i], ys[i], zs[i], sizes[i]
    vertex[4], vertex[5], vertex[6], vertex[7] = 1, 1 - life / 2, 1 - life, 1 - life
  end
end

local least, frames = math.huge, math.ceil(4e6 / count)
for _ = 1, 6 do
  local started = os.clock()
  for frame = 1, frames do record(60 + frame) end
  least = math.min(least, (os.clock() - started) / frames)
end
print(least)
