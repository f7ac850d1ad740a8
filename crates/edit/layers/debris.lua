-- Small solids that tumble and come to rest.
do
  local particles = dps.GenParticleSystem()
  local air = dps.GenForceSet()
  local objects = dps.GenObjectSet()

  dps.NewForceSet(air)
  dps.NewGravity(0, -9.8, 0)
  dps.EndForceSet()

  local cube = dps.NewMesh(function()
    dps.SolidCube(1)
  end)

  dps.LoadDefaults()
  dps.Mesh(cube)
  dps.Palette({ "#e8641b", "#f5a623", "#f2e0c0" })
  dps.Sizef(0.18, 0.04)
  dps.Spin3f(0, 0, 0, 200, 200, 200)
  dps.Lifetimef(3)
  dps.SizeOverLife({ { 0.9, 1 }, { 1, 0 } })

  dps.NewObjectSet(objects)
  local debris = dps.NewDisc(0, 0.3, 0, 0, 1, 0, 0, 0.2, dps.SOURCE, 30, 6.5, 1)
  dps.Name(debris, "debris")
  dps.Set(debris, { spread = 25 })
  local floor = dps.NewPlane(0, 0, 0, 0, 1, 0, dps.COLLIDE, 0.4, 0.3, 0)
  dps.Set(floor, { align = true })
  dps.EndObjectSet()

  dps.Play(particles, air, objects)
end
