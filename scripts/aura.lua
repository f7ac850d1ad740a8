-- An aura: a turning circle of runes, a rising veil, and sparkles.

local runes = require("lib.runes")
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

local band = runes.band()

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
  dps.Texture(band)
  dps.Scroll(runes.PERIOD / PERIOD, 0)
  dps.SolidRing(RADIUS, 1.25 * RADIUS)
  dps.Scroll(-2 * runes.PERIOD / PERIOD, 0)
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
