-- A spiral galaxy. Each star keeps to an ellipse, and the ellipses are turned a little more the
-- larger they are. Where they crowd there is an arm, which stays while the stars pass through it.
-- It is scenery: its particles last for ever.

local scene = require("lib.scene")

dps.Pooled()
local count = dps.Param("count", 200000, { min = 1000, max = 1000000 })
local twist = dps.Param("twist", 0.8, { min = 0, max = 2 })
local oval = dps.Param("oval", 0.2, { min = 0, max = 0.5 })

local k = dps.kernel

local stars = dps.GenParticleSystem()
local orbits = dps.GenForceSet()
dps.Name(stars, "stars")
dps.Name(orbits, "air")
dps.MaxParticles(stars, count + 4000)

-- Each star is born with its orbit: a radius, in `user`, and a phase.
dps.Attribute("phase", 0)
dps.BirthKernel(function(p)
  local radius = -1.75 * k.log(k.max(k.random() * k.random(), 1e-4)) + 0.05
  p.user = radius
  p.phase = 2 * math.pi * k.random()
  p.y = k.normal() * (0.07 + 0.45 * k.exp(-radius ^ 2 / 2.5))
  local young = k.smoothstep(0.8, 4.5, radius)
  p.r = p.r * k.mix(1, 0.42, young)
  p.g = p.g * k.mix(0.72, 0.62, young)
  p.b = p.b * k.mix(0.42, 1.15, young)
end)

dps.NewForceSet(orbits)
local motion = dps.NewKernel(function(p, _, u)
  local radius = p.user
  local phase = p.phase + p.time * 0.9 / (radius + 0.8)
  local squash = u.oval * k.smoothstep(0.3, 2, radius)
  local along = radius * (1 + squash) * k.cos(phase)
  local across = radius * (1 - squash) * k.sin(phase)
  local tilt = 0.04 * p.time - u.twist * radius
  p.x = along * k.cos(tilt) - across * k.sin(tilt)
  p.z = along * k.sin(tilt) + across * k.cos(tilt)
  -- Stars shine brightest as they pass through an arm.
  local arm = (0.5 + 0.5 * k.sin(2 * phase)) ^ 2
  p.a = k.mix(0.45, 0.3 + 0.7 * arm, k.smoothstep(0.8, 2.5, radius)) * k.smoothstep(13, 7, radius)
end, { twist = twist, oval = oval })
dps.EndForceSet()

dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.POINT)

dps.NewParticleSystem(stars)
local light = 0.85 * math.sqrt(100000 / count) -- so that the whole is as bright for any count
dps.Color3f(light, light, light)
dps.BrightnessDev(0.35)
dps.Sizef(0.047 * math.sqrt(light), 0.008)
dps.NewParticles(count)

-- Nurseries of pink gas.
dps.Color3f(4.5, 1.3, 1.5)
dps.Sizef(0.07, 0.03)
dps.NewParticles(400)

-- The haze of all the stars that are too faint to see.
dps.Color3f(0.13, 0.125, 0.14)
dps.Sizef(1.1, 0.2)
dps.NewParticles(3000)
dps.EndParticleSystem()

dps.IterateParticles(stars, orbits)

dps.LookAt(0, 10.5, 13, 0, -0.9, 0)
dps.ClearColor(0.006, 0.006, 0.02)
dps.Exposure(0.3)
scene.film(0.7)

-- With this handler, the panel changes uniforms while the galaxy keeps turning.
dps.On("param", function(name, value)
  if name == "count" then
    dps.Restart()
  else
    dps.Set(motion, { [name] = value })
  end
end)

local bulge = dps.GenParticleSystem() -- its stars are too close to tell apart
dps.Name(bulge, "bulge")
dps.LoadDefaults()
dps.Blend(dps.ADDITIVE)
dps.Color3f(2.6, 2.2, 1.6)
dps.Sizef(3.4)
dps.Scale3f(1, 0.7, 1)

dps.NewParticleSystem(bulge)
dps.NewParticle()
dps.EndParticleSystem()

dps.Play(bulge)
dps.Play(stars, orbits)
