-- The peer for recording, in LuaJIT: from columns to one vertex of 32 bytes for each particle, with
-- a colour that fades over its life. Prints the least seconds that a frame takes.

local ffi = require("ffi")
local count = tonumber(arg[1])

local function column()
  local values = ffi.new("float[?]", count)
  for i = 0, count - 1 do
    values[i] = 50 + math.random()
  end
  return values
end
local xs = column()
local ys = column()
local zs = column()
local sizes = column()
local births = column()
local lifetimes = column()
local vertices = ffi.new("float[?][8]", count)

local function record(now)
  for i = 0, count - 1 do
    local vertex = vertices[i]
    local life = (now - births[i]) / lifetimes[i]
    vertex[0] = xs[i]
    vertex[1] = ys[i]
    vertex[2] = zs[i]
    vertex[3] = sizes[i]
    vertex[4] = 1
    vertex[5] = 1 - life / 2
    vertex[6] = 1 - life
    vertex[7] = 1 - life
  end
end

local least = math.huge
local frames = math.ceil(4e6 / count)
for _ = 1, 6 do
  local started = os.clock()
  for frame = 1, frames do
    record(60 + frame)
  end
  least = math.min(least, (os.clock() - started) / frames)
end
print(least)
