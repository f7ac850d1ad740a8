-- A forking bolt between two moving orbs. It is drawn afresh in each frame with DrawRibbon, and takes
-- a new path several times a second. Lights along it flash on the floor.

local scene = require("lib.scene")

dps.Pooled()
local color = dps.Param("color", { 0.45, 0.55, 1 })
local forks = dps.Param("forks", 6, { min = 0, max = 20 })
local rate = dps.Param("strikes", 9.0, { min = 1, max = 30 })

local k = dps.kernel

local sparks = dps.GenParticleSystem()
local air = dps.GenForceSet()
local poles = dps.GenObjectSet()
dps.Name(sparks, "sparks")
dps.Name(air, "air")
dps.Name(poles, "poles")

local function place(side, time)
  return k.vec(
    side * (4.2 + 0.6 * math.sin(0.9 * time)),
    2.3 + 0.9 * math.sin(1.3 * time + side),
    side * math.cos(0.7 * time)
  )
end

dps.NewForceSet(air)
dps.NewGravity(0, -9.8, 0)
dps.NewDamping(0.8)
dps.EndForceSet()

local sources = {}
local lights = {}

dps.NewObjectSet(poles)
dps.NewPlane(0, 0, 0, 0, 1, 0, dps.COLLIDE, 0.2, 0.45, 0)
dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.STREAK, 0.03)
dps.Sizef(0.035, 0.01)
dps.Lifetimef(0.8, 0.3)
dps.ColorOverLife({ { 8, 8, 9 }, { 4 * color[1], 4 * color[2], 4 * color[3] }, { color[1], color[2], color[3], 0 } })
for side = -1, 1, 2 do
  local x, y, z = table.unpack(place(side, 0))
  sources[side] = dps.NewSphere(x, y, z, 0.35, 0.35, dps.SOURCE, 110, 2.6, 1.2)
  dps.Name(sources[side], side < 0 and "left" or "right")
end
dps.EndObjectSet()

dps.LoadDefaults()
for index = 1, 3 do
  lights[index] = dps.NewLight(0, 0, 0, color[1], color[2], color[3], 7)
end

-- A jagged path: each half is bent at its middle, by less than the whole was.
local function path(from, to, seed, depth, points)
  points = points or { from }
  if depth == 0 then
    points[#points + 1] = to
    return points
  end
  local bend = k.vec(k.noise(seed, 0, 0), k.noise(seed, 5, 0), k.noise(seed, 9, 0)) * 0.27 * k.length(to - from)
  local middle = (from + to) / 2 + bend
  path(from, middle, (seed * 1.7 + 3.3) % 997, depth - 1, points)
  return path(middle, to, (seed * 2.3 + 7.1) % 997, depth - 1, points)
end

-- A thin white core in a wide glow.
local function bolt(points, width, power)
  dps.Color4f(color[1], color[2], color[3], 0.35 * power)
  dps.DrawRibbon(points, 4.5 * width)
  dps.Color4f(5 + 9 * color[1], 5 + 9 * color[2], 5 + 9 * color[3], power)
  dps.DrawRibbon(points, width)
end

local ground = scene.ground(13, { 0.42, 0.43, 0.5 }, 0.12)
dps.Prewarm(1)
dps.LookAt(0, 3.8, 9.5, 0, 1.9, 0)
dps.ClearColor(0.02, 0.02, 0.045)
dps.Ambient(0.1, 0.1, 0.16)
scene.film(0.9)

dps.On("update", function()
  for side, source in pairs(sources) do
    dps.MoveTo(source, table.unpack(place(side, dps.GetTime())))
  end
end)

dps.On("draw", function()
  local time = dps.GetTime()
  local strike = math.floor(time * rate) % 997
  local power = 1 - 0.65 * (time * rate % 1)
  local trunk = path(place(-1, time), place(1, time), 0.37 + strike, 6)
  for index, light in ipairs(lights) do
    dps.Set(light, { position = trunk[24 * index - 15], intensity = 3.2 * power })
  end
  dps.Gloss(0.6)
  dps.DrawMesh(ground)
  dps.Color3f(0.7, 0.7, 0.75)
  for side = -1, 1, 2 do
    dps.PushMatrix()
    dps.Translatef(table.unpack(place(side, time)))
    dps.SolidSphere(0.33)
    dps.PopMatrix()
  end

  dps.Gloss(0)
  dps.Blend(dps.ADDITIVE)
  bolt(trunk, 0.085, power)
  for fork = 1, forks do
    local seed = strike + 0.618 * fork
    local root = trunk[math.floor(33 + 28 * k.noise(seed, 2, 31 * fork))]
    local reach = k.vec(2.4 * k.noise(seed, 3, fork), 3.2 * k.noise(seed, 7, fork) - 0.5, k.noise(seed, 11, fork))
    local branch = path(root, root + reach, seed, 4)
    bolt(branch, 0.04, 0.4 * power)
    local twig_end = branch[8] + k.cross(reach, { 0, 0, 0.3 }) + reach * 0.3
    local twig = path(branch[8], twig_end, seed + 1, 3)
    bolt(twig, 0.025, 0.2 * power)
  end
end)

dps.Play(sparks, air, poles)
