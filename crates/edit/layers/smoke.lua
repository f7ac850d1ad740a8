-- A few large puffs that grow, turn and fade.
do
  local particles = dps.GenParticleSystem()
  local air = dps.GenForceSet()
  local objects = dps.GenObjectSet()

  dps.NewForceSet(air)
  dps.NewWind(0.6, 1.3, 0, 0.6)
  dps.NewTurbulence(0.5, 2)
  dps.EndForceSet()

  dps.LoadDefaults()
  dps.Texture(dps.CLOUD)
  dps.Lit(1)
  dps.Lifetimef(4, 0.5)
  dps.Rotationf(0, 40)
  dps.Spinf(0, 12)
  dps.Sizef(1.1, 0.15)
  dps.SizeOverLife({ 0.7, 2, 3 })
  dps.ColorOverLife({ { 0, "#90909000" }, { 0.15, "#909090a0" }, { 1, "#c0c0c000" } })

  dps.NewObjectSet(objects)
  local smoke = dps.NewDisc(0, 1.8, 0, 0, 1, 0, 0, 0.2, dps.SOURCE, 7, 1.4, 0.2)
  dps.Name(smoke, "smoke")
  dps.EndObjectSet()

  dps.Play(particles, air, objects)
end
