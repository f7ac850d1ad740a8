-- Threads that a kernel swirls.
do
  local particles = dps.GenParticleSystem()
  local air = dps.GenForceSet()
  local objects = dps.GenObjectSet()

  dps.NewForceSet(air)
  dps.NewKernel(function(p)
    local eddy = dps.kernel.curl(0.3 * p.x, 0.3 * p.y, 0.1 * p.time)
    p.velocity = 2 * dps.kernel.vec(eddy.x, eddy.y, 0)
  end)
  dps.EndForceSet()

  dps.LoadDefaults()
  dps.Blend(dps.ADDITIVE)
  dps.Color3f(0.15, 0.8, 1)
  dps.Sprite(dps.STREAK, 0.25)
  dps.Sizef(0.05)
  dps.Lifetimef(2)
  dps.ColorOverLife({ "#ffffff00", "#ffffff", "#ffffff00" })

  dps.NewObjectSet(objects)
  local eddies = dps.NewRectangle(-5, 0, 0, 10, 0, 0, 0, 5, 0, dps.SOURCE, 900, 0, 0)
  dps.Name(eddies, "eddies")
  dps.EndObjectSet()

  dps.Play(particles, air, objects)
end
