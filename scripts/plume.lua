-- A column of smoke. Each puff is lit, and takes a share of the sun from what lies beyond it. So the
-- column has a bright side and a dark one, and lays its shadow on the ground.
-- The stones are scenery, so the effect never finishes.

local scene = require("lib.scene")

dps.Pooled()
local rate = dps.Param("rate", 110, { min = 0, max = 400 })
local shadow = dps.Param("shadow", 0.55, { min = 0, max = 1 })
local color = dps.Param("color", { 0.9, 0.88, 0.86 })

local k = dps.kernel

local smoke, fire = dps.GenParticleSystem(2)
local air = dps.GenForceSet()
local vent, pit = dps.GenObjectSet(2)
dps.Name(smoke, "smoke")
dps.Name(fire, "fire")
dps.Name(air, "air")
dps.Name(vent, "vent")
dps.Name(pit, "pit")

dps.NewForceSet(air)
dps.NewKernel(function(p, dt) -- smoke rises less as it cools, and the wind is stronger higher up
  local wind = k.vec(0.22 * (p.y - p.origin.y), 2.8 - 1.8 * p.life, 0)
  p.velocity = p.velocity + (wind - p.velocity) * 0.7 * dt
end)
dps.NewTurbulence(1, 2.6, 0.3)
dps.EndForceSet()

dps.NewObjectSet(vent)
dps.Texture(dps.CLOUD)
dps.Lit(1)
dps.CastShadow(shadow)
dps.Softness(0.4)
dps.Color3f(table.unpack(color))
dps.ColorOverLife({
  { 0, "#40383400" },
  { 0.05, "#585050" },
  { 0.3, "#e0e0e0" },
  { 0.7, "#ffffffd0" },
  { 1, "#ffffff00" },
})
dps.Rotationf(0, 180)
dps.Spinf(0, 16)
dps.Sizef(1.3, 0.3)
dps.SizeOverLife({ 0.8, 1.7, 2.2, 2.8 })
dps.Lifetimef(7, 0.6)
dps.BirthKernel(function(p) -- it comes in gulps, which roll up into billows
  p.velocity = p.velocity + k.curl(1.7 * p.time, 0, 0) * 1.1
end)
local source = dps.NewDisc(0, 0.9, 0, 0, 1, 0, 0, 0.6, dps.SOURCE, rate, 2.6, 0.4)
dps.Set(source, { spread = 38 })
dps.Name(source, "source")
dps.EndObjectSet()

dps.NewObjectSet(pit)
dps.LoadDefaults()
dps.Shader(scene.fireball())
dps.Texture(dps.CLOUD)
dps.Softness(0.3)
dps.Rotationf(0, 180)
dps.Spinf(0, 50)
dps.Sizef(1.4, 0.25)
dps.SizeOverLife({ 0.6, 1.1, 1 })
dps.Lifetimef(1.1, 0.25)
local flames = dps.NewDisc(0, 0.2, 0, 0, 1, 0, 0, 0.9, dps.SOURCE, 45, 1.2, 0.4)
dps.Name(flames, "flames")
dps.EndObjectSet()

dps.LoadDefaults()
dps.Sprite(dps.DECAL)
dps.Color4f(0.06, 0.05, 0.05, 0.95)
dps.Texture(dps.SMOKE)
dps.Sizef(11)
local scorch = dps.GenParticleSystem()
dps.Name(scorch, "scorch")
dps.NewParticleSystem(scorch)
dps.NewParticle()
dps.EndParticleSystem()

dps.LoadDefaults()

local land = scene.land(300, scene.plain, function(x, _, z)
  local dry = 0.5 + 0.5 * k.noise(x / 9, 4.5, z / 9)
  return k.mix(0.52, 0.76, dry), k.mix(0.56, 0.66, dry), k.mix(0.3, 0.42, dry)
end)

local rocks = dps.NewMesh(function()
  dps.Color3f(0.6, 0.56, 0.5)
  scene.rubble(80, 3, 32, 0.9, scene.plain)
  dps.Color3f(0.2, 0.18, 0.17)
  scene.rubble(24, 1.2, 1.7, 0.6, scene.plain)
end)

local grain = scene.grain(2.5, 0.1)
dps.Set(dps.NewLight(0, 1.2, 1.2, 1, 0.55, 0.2, 6), { intensity = 2.5 })

dps.Prewarm(8)
dps.LookAt(1, 5, 19, 3.5, 5.9, 0)
dps.ClearColor(0.5, 0.63, 0.8)
dps.Fog(0.5, 0.63, 0.8, 0.006)
dps.Sun(1, -0.85, -0.3, 1.35, 1.24, 1.05)
dps.Ambient(0.38, 0.44, 0.58)
dps.Shadows(true)
dps.Antialias(4)
scene.film(0.3)

dps.On("draw", function()
  dps.Shader(grain)
  dps.DrawMesh(land)
  dps.DrawMesh(rocks)
end)

dps.Play(scorch)
dps.Play(fire, air, pit)
dps.Play(smoke, air, vent)
