-- A volcano. Lava leaves a cone source, bounces down a mountain of spheres and dies on a plane
-- below. Now and then an explosion force throws the fountain wide.

local rate = dps.Param("rate", 420, { min = 0, max = 6000 })
local interval = dps.Param("interval", 2.5, { min = 0.5, max = 10 })
local bounce = dps.Param("bounce", 0.3, { min = 0, max = 0.9 })

local lava, smoke = dps.GenParticleSystem(2)
local forces, breeze = dps.GenForceSet(2)
local mountain, chimney = dps.GenObjectSet(2)
dps.Name(lava, "lava") dps.Name(smoke, "smoke") dps.Name(forces, "air")

dps.NewForceSet(forces) dps.NewGravity(0, -9.8, 0) dps.EndForceSet()
dps.NewForceSet(breeze) dps.NewWind(2.2, 2.4, -0.6, 0.5) dps.NewTurbulence(1.2, 3) dps.EndForceSet()

dps.NewObjectSet(mountain)
  -- Rings of boulders, wider toward the foot. An object keeps the colour that it was made in.
  for ring = 0, 4 do
    local reach, count = 1.1 + 1.05 * ring + 0.14 * ring * ring, 6 + 2 * ring
    for i = 1, count do
      local angle, shade = (i + 0.5 * ring) / count * 2 * math.pi, 0.8 + 0.3 * math.random()
      local heat = 1 / (1 + ring)
      dps.Color3f((0.15 + 0.3 * heat) * shade, (0.12 + 0.04 * heat) * shade, 0.13 * shade)
      dps.NewSphere(reach * math.cos(angle), 6.6 - 1.45 * ring, reach * math.sin(angle),
        0, 0.8 + 0.3 * ring + 0.2 * math.random(),  dps.COLLIDE, 0.05, bounce, 0)
    end
  end
  dps.NewPlane(0, -1.5, 0,  0, 1, 0,  dps.KILL)

  dps.Blend(dps.ADDITIVE)
  dps.Sprite(dps.STREAK, 0.035)
  dps.Color3f(1, 1, 1)
  dps.BrightnessDev(0.2)
  dps.ColorOverLife({ { 1.5, 0.9, 0.3 }, { 1.8, 0.55, 0.1 }, { 1.5, 0.28, 0.04 }, { 1, 0.12, 0.02 }, { 0.4, 0.03, 0, 0 } })
  dps.Sizef(0.22, 0.08)
  dps.Lifetimef(4.5, 0.7)
  local vent = dps.NewCone(0, 8, 0,  0, 6.6, 0,  0, 0.36,  dps.SOURCE, rate, 8, 1.8)
dps.EndObjectSet()

dps.NewObjectSet(chimney)
  dps.LoadDefaults()
  dps.Texture(dps.SMOKE)
  dps.ColorOverLife({ { 0, { 1, 0.4, 0.1, 0 } }, { 0.1, { 0.7, 0.25, 0.1, 0.7 } }, { 0.35, { 0.24, 0.17, 0.18, 0.6 } },
    { 1, { 0.14, 0.13, 0.17, 0 } } })
  dps.SizeOverLife({ 1, 2.6, 3.6 })
  dps.Sizef(2, 0.3) dps.Rotationf(0, 180) dps.Spinf(0, 15) dps.Lifetimef(5, 0.5)
  dps.NewDisc(0, 7.4, -0.6,  0, 1, 0,  0, 0.5,  dps.SOURCE, 4, 2.5, 0.5)
dps.EndObjectSet()

dps.Every(interval, function()
  dps.Burst(vent, lava, math.floor(rate / 2))
  dps.NewForceSet(forces)
    dps.NewExplosion(0, 6.9, 0,  30, 50, 1.5,  2.5, 8)
  dps.EndForceSet()
  dps.Emit("volcano:blast")
end)

dps.Prewarm(4.6)
dps.LookAt(0, 8, 27,  0, 9.5, 0)
dps.ClearColor(0.045, 0.03, 0.06)
dps.Bloom(0.8)
dps.ToneMap(true)

dps.On("draw", function() dps.DrawObjects(mountain) end)
dps.Play(lava, forces, mountain)
dps.Play(smoke, breeze, chimney)
