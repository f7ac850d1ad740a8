-- An aura: a turning circle of runes, a rising veil, and sparkles.

local scene = require("lib.scene")

dps.Pooled()
local color = dps.Param("color", { 0.25, 1, 0.7 })
local rate = dps.Param("rate", 45, { min = 0, max = 500 })

-- All that moves with the time comes round in a period, as the particles do.
local RADIUS = 2
local PERIOD = 8
dps.Loop(PERIOD)
local k = dps.kernel

local sparkles = dps.GenParticleSystem()
local air = dps.GenForceSet()
local circle = dps.GenObjectSet()
dps.Name(sparkles, "sparkles")
dps.Name(air, "air")
dps.Name(circle, "circle")

local function tint(light, alpha)
  dps.Color4f(light * color[1], light * color[2], light * color[3], alpha or 1)
end

-- A band of runes between two rules. Each is a stem and a few strokes between the points of a grid.
local RUNES = 24
local KINDS = 6
local strokes = {}
for rune = 0, KINDS - 1 do
  strokes[rune] = { { 0.5, 0.22, 0.5, 0.78 } }
  for stroke = 2, math.random(3, 4) do
    local from_y = 0.08 + 0.14 * math.random(5)
    local to_x = math.random(2) * 0.52 - 0.28
    local to_y = 0.08 + 0.14 * math.random(5)
    strokes[rune][stroke] = { 0.5, from_y, to_x, to_y }
  end
end

local runes = dps.NewTexture(32 * RUNES, 32, function(u, v)
  local nearest = math.abs(math.abs(v - 0.5) - 0.44)
  local x = u * RUNES % 1
  for _, line in ipairs(strokes[math.floor(u * RUNES) % KINDS]) do
    local dx = line[3] - line[1]
    local dy = line[4] - line[2]
    local px = x - line[1]
    local py = v - line[2]
    local along = math.max(0, math.min(1, (px * dx + py * dy) / (dx * dx + dy * dy)))
    nearest = math.min(nearest, math.sqrt((px - along * dx) ^ 2 + (py - along * dy) ^ 2))
  end
  return 1, 1, 1, math.max(0, 1.3 - nearest / 0.035)
end)

local veil = dps.NewShader(function(s)
  local rays = k.sample(dps.NOISE, 3 * s.u, 0.09 * s.v - s.time / PERIOD)
  local wisps = k.sample(dps.NOISE, 2 * s.u - s.time / PERIOD + 0.2 * s.v, 0.4 * s.v - 2 * s.time / PERIOD)
  local below_top = k.max(0.25 + 0.5 * rays + 0.25 * wisps - s.v, 0)
  return s.r, s.g, s.b, s.a * below_top ^ 2.5 * (0.2 + rays * wisps)
end)

dps.NewForceSet(air)
dps.NewRadial(0, 0, 0, 0, 1, 0, -0.5, 1.4)
dps.NewWind(0, 1.7, 0, 1.2)
dps.EndForceSet()

dps.NewObjectSet(circle)
dps.Blend(dps.ADDITIVE)
dps.Texture(dps.STAR)
tint(5)
dps.Sizef(0.24, 0.09)
dps.Lifetimef(2, 0.4)
dps.SizeOverLife(function(t)
  return math.sin(math.pi * t) * (0.75 + 0.25 * math.sin(40 * t))
end)
local floor = dps.NewDisc(0, 0.05, 0, 0, 1, 0, 0.4 * RADIUS, RADIUS, dps.SOURCE, rate, 0.4, 0.3)
dps.Name(floor, "floor")

dps.Texture(dps.GLOW)
dps.Sizef(0.1)
dps.Trail(0.9, 0.05)
tint(4)
local rim = dps.NewDisc(0, 0.05, 0, 0, 1, 0, RADIUS, RADIUS, dps.SOURCE, rate / 12, 0.8, 0.3)
dps.Name(rim, "rim")
dps.EndObjectSet()

dps.LoadDefaults()

local ground = scene.ground(9, { 0.38, 0.4, 0.45 }, 0.15)
local glow = dps.NewLight(0, 1, 0, color[1], color[2], color[3], 6.5)
dps.Set(glow, { intensity = 1.1 })

dps.Prewarm(2.5)
dps.LookAt(0, 4.2, 6.6, 0, 1.15, 0)
dps.ClearColor(0.015, 0.025, 0.04)
dps.Ambient(0.1, 0.11, 0.17)
scene.film(0.7)

dps.On("draw", function()
  local turn = 2 * math.pi * dps.GetTime() / PERIOD
  dps.DrawMesh(ground)
  dps.Translatef(0, 0.02, 0)
  dps.Rotatef(-90, 1, 0, 0)
  dps.Blend(dps.ADDITIVE)
  tint(3 + 0.6 * math.sin(3 * turn))
  dps.Texture(runes)
  dps.Scroll(KINDS / RUNES / PERIOD, 0)
  dps.SolidRing(RADIUS, 1.25 * RADIUS)
  dps.Scroll(-2 * KINDS / RUNES / PERIOD, 0)
  dps.SolidRing(0.36 * RADIUS, 0.48 * RADIUS)
  dps.Scroll(0, 0)
  dps.Texture(nil)

  local star = {}
  for point = 0, 7 do
    local angle = (point * 4 * math.pi - turn) / 7
    star[point + 1] = { RADIUS * math.cos(angle), RADIUS * math.sin(angle), 0.02 }
  end
  for side = 1, 7 do
    dps.DrawRibbon({ star[side], star[side + 1] }, 0.04)
  end

  dps.Shader(veil)
  tint(3.5)
  dps.SolidCylinder(RADIUS, 1.12 * RADIUS, 3.6)
end)

dps.Play(sparkles, air, circle)
