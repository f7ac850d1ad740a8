-- Dust that is born wherever a picture of a text is not clear.
do
  local particles = dps.GenParticleSystem()
  local air = dps.GenForceSet()
  local objects = dps.GenObjectSet()

  dps.NewForceSet(air)
  dps.NewTurbulence(0.5, 1)
  dps.NewGravity(0, 0.3, 0)
  dps.EndForceSet()

  local picture = dps.NewText("Victory", { height = 128 })

  dps.LoadDefaults()
  dps.Blend(dps.ADDITIVE)
  dps.Sizef(0.07, 0.02)
  dps.Lifetimef(1, 0.3)
  dps.ColorOverLife({ "#ffe090", "#ff902080", "#ff400000" })

  dps.NewObjectSet(objects)
  local word = dps.NewImageShape(picture, -4, 1.2, 0, 8, 0, 0, 0, 2.3, 0, dps.SOURCE, 10000, 0, 0)
  dps.Name(word, "word")
  dps.EndObjectSet()

  dps.Play(particles, air, objects)
end
