-- luajit peer.lua SCENE COUNT WARM TICKS prints the seconds that a tick takes, at best of three.
-- These are the loops that a game would have: C structs of doubles, every pair and every obstacle
-- tested, and contact tested only at the end of a step.

local ffi = require("ffi")
local scene = arg[1]
local count = tonumber(arg[2])
local warm = tonumber(arg[3])
local ticks = tonumber(arg[4])
local DT = 1 / 60
local sqrt = math.sqrt
local random = math.random
local KEPT = math.exp(-0.1 * DT)
local members = "x, y, z, u, v, w" .. (scene == "fountain" and ", r, g, b, a, age" or "")
local all = ffi.new(("struct { double %s; }[?]"):format(members), 2 * count)
local alive = count

local function about(reach)
  return reach * (2 * random() - 1)
end
local function scatter(reach, speed, fall)
  for i = 0, count - 1 do
    local p = all[i]
    p.x = about(reach)
    p.y = about(reach)
    p.z = about(reach)
    p.u = about(speed)
    p.v = about(speed) - fall
    p.w = about(speed)
  end
end
local function fly(p)
  p.x = p.x + DT * p.u
  p.y = p.y + DT * p.v
  p.z = p.z + DT * p.w
end
local function bounce(p, x, y, z, friction, resilience)
  local nx, ny, nz = p.x - x, p.y - y, p.z - z
  local along = (nx * p.u + ny * p.v + nz * p.w) / (nx * nx + ny * ny + nz * nz)
  if along < 0 then
    local kept = 1 - friction
    local back = along * (1 - friction + resilience)
    p.u = kept * p.u - back * nx
    p.v = kept * p.v - back * ny
    p.w = kept * p.w - back * nz
  end
end

local tick = {}

function tick.ballistic()
  for i = 0, count - 1 do
    local p = all[i]
    p.u = KEPT * p.u
    p.v = KEPT * (p.v - 9.8 * DT)
    p.w = KEPT * p.w
    fly(p)
  end
end

local FADE = math.exp(-0.5 * DT)
function tick.fountain()
  for i = alive - 1, 0, -1 do
    local p = all[i]
    p.u = KEPT * p.u
    p.v = KEPT * (p.v - 9.8 * DT)
    p.w = KEPT * p.w
    p.age = p.age + DT
    p.r = 1 + FADE * (p.r - 1)
    p.g = 0.2 + FADE * (p.g - 0.2)
    p.b = 0.1 + FADE * (p.b - 0.1)
    p.a = FADE * p.a
    fly(p)
    if p.y < 0 then
      p.y = 0
      p.u = 0.9 * p.u
      p.v = -0.5 * p.v
      p.w = 0.9 * p.w
    end
    if (p.x - 2) ^ 2 + (p.y - 2) ^ 2 + p.z ^ 2 < 1 then
      bounce(p, 2, 2, 0, 0.1, 0.5)
    end
    if p.age > 2.999 then
      alive = alive - 1
      all[i] = all[alive]
    end
  end
  for _ = 1, count / 180 do
    local p = all[alive]
    local turn = 2 * math.pi * random()
    local r = sqrt(random())
    p.x = r * math.sin(turn)
    p.y = 0.1
    p.z = r * math.cos(turn)
    p.u = about(2)
    p.v = 10 + about(2)
    p.w = about(2)
    p.r = 1
    p.g = 1
    p.b = 1
    p.a = 1
    p.age = 0
    alive = alive + 1
  end
end

local balls = ffi.new("struct { double x, y, z; }[1024]")
for n = 0, 1023 do
  balls[n] = { 2.5 * math.floor(n / 64) - 18.75, 5 * math.floor(n % 64 / 8) - 17.5, 5 * (n % 8) - 17.5 }
end
function tick.obstacles()
  for i = 0, count - 1 do
    local p = all[i]
    fly(p)
    local x, y, z = p.x, p.y, p.z
    if math.abs(x) > 20 then
      p.u = -p.u
    end
    if math.abs(y) > 20 then
      p.v = -p.v
    end
    if math.abs(z) > 20 then
      p.w = -p.w
    end
    for n = 0, 1023 do
      local ball = balls[n]
      if (x - ball.x) ^ 2 + (y - ball.y) ^ 2 + (z - ball.z) ^ 2 < 1 then
        bounce(p, ball.x, ball.y, ball.z, 0, 1)
        break
      end
    end
  end
end

function tick.nbody()
  for i = 0, count - 1 do
    local p = all[i]
    local ax = 0
    local ay = 0
    local az = 0
    for j = 0, count - 1 do
      local dx = all[j].x - p.x
      local dy = all[j].y - p.y
      local dz = all[j].z - p.z
      local r = sqrt(dx * dx + dy * dy + dz * dz)
      local pull = 0.01 * DT / (1e-30 + r * (r + 0.5) ^ 2)
      ax, ay, az = ax + pull * dx, ay + pull * dy, az + pull * dz
    end
    p.u = p.u + ax
    p.v = p.v + ay
    p.w = p.w + az
  end
  for i = 0, count - 1 do
    fly(all[i])
  end
end

function tick.flock()
  for i = 0, count - 1 do
    local p = all[i]
    local u = 0
    local v = 0
    local w = 0
    local others = -1
    for j = 0, count - 1 do
      local q = all[j]
      if (q.x - p.x) ^ 2 + (q.y - p.y) ^ 2 + (q.z - p.z) ^ 2 < 2.25 then
        u = u + q.u - p.u
        v = v + q.v - p.v
        w = w + q.w - p.w
        others = others + 1
      end
    end
    local share = 0.39 / math.max(others, 1)
    p.u = p.u + share * u
    p.v = p.v + share * v
    p.w = p.w + share * w
  end
  for i = 0, count - 1 do
    fly(all[i])
  end
end

function tick.kernel()
  for i = 0, count - 1 do
    local p = all[i]
    local pull = DT / sqrt(1 + p.x ^ 2 + p.y ^ 2 + p.z ^ 2)
    p.u = KEPT * (p.u + DT * math.sin(p.y) - pull * p.x)
    p.v = KEPT * (p.v + DT * math.cos(p.z) - pull * p.y)
    p.w = KEPT * (p.w - pull * p.z)
    fly(p)
  end
end

if scene == "fountain" then
  alive = 0
elseif scene == "obstacles" then
  scatter(20, 1, 6)
else
  scatter(10, 1, 0)
end
for _ = 1, warm do
  tick[scene]()
end
local best = math.huge
for _ = 1, 3 do
  local started = os.clock()
  for _ = 1, ticks do
    tick[scene]()
  end
  best = math.min(best, (os.clock() - started) / ticks)
end
print(best)
