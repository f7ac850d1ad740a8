-- A source on the move, which leaves an even tail.
do
  local particles = dps.GenParticleSystem()
  local air = dps.GenForceSet()
  local objects = dps.GenObjectSet()

  dps.NewForceSet(air)
  dps.NewDamping(0.5)
  dps.EndForceSet()

  dps.LoadDefaults()
  dps.Blend(dps.ADDITIVE)
  dps.Lifetimef(1.3, 0.25)
  dps.Sizef(0.4, 0.1)
  dps.SizeOverLife({ 1.3, 0.4, 0.2 })
  dps.ColorOverLife({ "#c0f0ff", "#3090ff", "#a040ff", "#a040ff00" })

  dps.NewObjectSet(objects)
  local comet = dps.NewSphere(0, 2.5, 0, 0, 0.05, dps.SOURCE, 0, 0.35, 0.2)
  dps.Name(comet, "comet")
  dps.Set(comet, { per_distance = 80 })
  dps.EndObjectSet()

  dps.On("update", function()
    local angle = 1.8 * dps.GetTime()
    dps.MoveTo(comet, 3.5 * math.sin(angle), 2.5 + 1.6 * math.sin(2 * angle), 0)
  end)

  dps.Play(particles, air, objects)
end
