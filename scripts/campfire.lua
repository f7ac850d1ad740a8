-- A campfire: licking flames, embers, lit smoke and heat haze, and one flickering light.

local scene = require("lib.scene")

dps.Pooled()
local vigor = dps.Param("vigor", 1.0, { min = 0.2, max = 3 })
local wind = dps.Param("wind", 0.25, { min = -2, max = 2 })
local colors = dps.Param("heat", {
  { 0, "#a02800" },
  { 0.3, { 1, 0.5, 0.04 } },
  { 0.6, { 1.3, 0.95, 0.14 } },
  { 1, { 1.8, 1.6, 0.5 } },
}, { kind = "gradient" })
local billow = dps.Param("billow", { 0.7, 1.5, 2 }, { kind = "curve", min = 0 })
local flue = dps.Param("smoke", { 0, 1.6, -0.2 }, { kind = "vector" })

local k = dps.kernel
local PERIOD = 6
dps.Loop(PERIOD)

local flames, embers = dps.GenParticleSystem(2)
local air, updraft = dps.GenForceSet(2)
local hearth, ashes = dps.GenObjectSet(2)
dps.Name(flames, "flames")
dps.Name(embers, "embers")
dps.Name(air, "air")
dps.Name(updraft, "updraft")
dps.Name(hearth, "hearth")
dps.Name(ashes, "ashes")

dps.NewForceSet(air)
dps.NewWind(wind, 0.95, 0, 1.5)
dps.NewTurbulence(0.7, 1.2)
dps.EndForceSet()

dps.NewForceSet(updraft)
dps.NewWind(wind, 1.5, 0, 1.5)
dps.NewTurbulence(4, 0.9, 1)
dps.EndForceSet()

dps.NewObjectSet(hearth)
-- The flipbook is the flame's heat, and a curve turns heat into colour.
dps.Shader(dps.NewShader(function(s)
  local heat = s.texel[4] * s.a
  local r, g, b = k.curve(colors, heat)
  return r, g, b, 0.7 * k.smoothstep(0.03, 0.4, heat)
end))
dps.Texture(dps.FLAME)
dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.UPRIGHT)
dps.Pivot(0, -0.33)
dps.Softness(0.15)
dps.Sizef(1.05, 0.18)
dps.ScaleOverLife({ { 1, 0.9, 1 }, { 0.9, 1.9, 1 }, { 0.6, 1.8, 1 } })
dps.Rotationf(0, 7)
dps.Lifetimef(0.9, 0.15)
dps.ColorOverLife({ { 0, "#ffffff00" }, { 0.2, "#ffffff" }, { 0.7, "#ffffffc0" }, { 1, "#ffffff00" } })
dps.BirthKernel(function(p) -- they lean inward, and half are mirrored
  p.vx = -0.9 * p.x
  p.vz = -0.9 * p.z
  p.sx = k.select(k.lt(k.random(), 0.5), -1, 1)
end)

local flame = dps.NewDisc(0, 0.25, 0.05, 0, 1, 0, 0, 0.5, dps.SOURCE, 12 * vigor, 0.25, 0.1)
dps.Name(flame, "flame")

dps.LoadDefaults()
dps.Texture(dps.CLOUD)
dps.Lit(1)
dps.Layer(-1)
dps.Rotationf(0, 40)
dps.Spinf(0, 12)
dps.Lifetimef(3.2, 0.3)
dps.Sizef(1.1, 0.15)
dps.SizeOverLife(billow)
dps.ColorOverLife({ "#70707000", "#80808070", "#90909038", "#90909000" })
local smoke = dps.NewDisc(flue[1], flue[2], flue[3], 0, 1, 0, 0, 0.2, dps.SOURCE, 2.2 * vigor, 0.6, 0.1)
dps.Name(smoke, "smoke")

dps.LoadDefaults()
dps.Texture(dps.SMOKE)
dps.Distort(0.012)
dps.Sizef(1.1)
dps.Rotationf(0, 180)
dps.Spinf(0, 60)
dps.Lifetimef(1.4)
dps.ColorOverLife({ "#ffffff00", "#ffffff", "#ffffff00" })
local haze = dps.NewDisc(0, 0.8, 0.5, 0, 1, 0, 0, 0.2, dps.SOURCE, 2, 1, 0.2)
dps.Name(haze, "haze")
dps.EndObjectSet()

dps.NewObjectSet(ashes)
dps.LoadDefaults()
dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.STREAK, 0.04)
dps.Sizef(0.022, 0.007)
dps.Lifetimef(1.9, 0.6)
dps.ColorOverLife({ { 12, 8, 2.5 }, { 7, 3.2, 0.5 }, { 2, 0.5, 0, 0 } })
local sparks = dps.NewDisc(0, 0.3, 0, 0, 1, 0, 0, 0.4, dps.SOURCE, 24 * vigor, 1.8, 0.7)
dps.Name(sparks, "sparks")
dps.Set(sparks, { spread = 30, bursts = { { 0.9, 25 } }, period = PERIOD / 2 })
dps.EndObjectSet()

dps.LoadDefaults()

local bark = dps.NewTexture(96, 64, function(u, v)
  local grain = 0.75 + 0.4 * k.noise(5 * math.cos(2 * math.pi * u), 5 * math.sin(2 * math.pi * u), 3 * v)
  local char = k.smoothstep(1, 0.3, v)
  return grain * k.mix(0.2, 0.62, char), grain * k.mix(0.13, 0.46, char), grain * k.mix(0.1, 0.32, char)
end)

local camp = dps.NewMesh(function()
  for i = 1, 13 do
    dps.PushMatrix()
    dps.Rotatef(i * 360 / 13, 0, 1, 0)
    dps.Translatef(1.3 + 0.08 * math.random(), 0.08, 0)
    dps.Scalef(0.22, 0.14 + 0.07 * math.random(), 0.27)
    dps.Color3f(0.52, 0.5, 0.49)
    scene.stone(i, 4)
    dps.PopMatrix()
  end
  dps.Color3f(1, 1, 1)
  dps.Texture(bark)
  for i = 1, 6 do
    dps.PushMatrix()
    dps.Rotatef(i * 60 + 15 * math.random(), 0, 1, 0)
    dps.Translatef(0.07, 0.06, -0.98)
    dps.Rotatef(-22 - 10 * math.random(), 1, 0, 0)
    dps.SolidCylinder(0.11, 0.085, 1.1)
    dps.SolidRing(0, 0.11)
    dps.PopMatrix()
  end
end)

local ground = scene.ground(5, { 0.46, 0.39, 0.3 }, 0.4)
local light = dps.NewLight(0, 1, 0, 1, 0.66, 0.34, 6)

dps.Prewarm(3)
dps.LookAt(0, 2.4, 5.5, 0, 1.4, 0)
dps.ClearColor(0.03, 0.04, 0.075)
dps.Sun(1, -1.5, 0.3, 0.22, 0.28, 0.42)
dps.Ambient(0.13, 0.13, 0.18)
scene.film(0.5)

dps.On("draw", function()
  local turn = 2 * math.pi * dps.GetTime() / PERIOD -- noise repeats along a circle
  local x, y = 7 * math.cos(turn), 7 * math.sin(turn)
  local sway = 0.12 * k.noise(x / 2, y / 2, 5)
  local flicker = 3 + 1.1 * k.noise(x, y, 0)
  dps.Set(light, { position = { sway, 0.95, 0.15 }, intensity = vigor * flicker })
  dps.DrawMesh(ground)
  dps.DrawMesh(camp)
end)

dps.Play(flames, air, hearth)
dps.Play(embers, updraft, ashes)
