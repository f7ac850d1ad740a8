-- Every force at once. forces.txt pins what comes of it.
local ps, fs, os, k = dps.GenParticleSystem(), dps.GenForceSet(), dps.GenObjectSet(), dps.kernel
dps.NewForceSet(fs)
  dps.NewRandomVelocity(0, 1, 0, 1, 1, 1) dps.NewGravity(0, -9, 0) dps.NewWind(1, 0, 0, 1) dps.NewDamping(1)
  dps.NewVortex(0, 0, 0, 1, 2, 3, 1) dps.NewTornado(0, -2, 0, 0, 2, 0, 1, 1, 1, 1) dps.NewExplosion(0, 0, 0, 9, 9, 1)
  dps.NewOrbitPoint(0, 0, 0, 1) dps.NewOrbitLine(0, 0, 0, 1, 0, 1, 1) dps.NewJet(0, 0, 0, 1, 1, 1) dps.NewFollow(1)
  dps.NewGravitate(0.01, 1) dps.Set(dps.NewGravitate(0.01, 1), { theta = 0.8 }) dps.NewMatchVelocity(9, 0.4)
  dps.NewTurbulence(9, 1) dps.NewRandomAccel(1, 1, 1) dps.NewRandomDisplace(1, 1, 1) dps.NewRestore(2)
  dps.NewSpeedLimit(0.1, 9) dps.NewTargetColor(0, 1, 0, 1, 1) dps.NewTargetSize(1, 1) dps.NewKillSlow(0.2)
  dps.NewKernel(function(p) p.user = k.noise(p.x, k.exp(p.y) % 3, k.atan(p.z, p.x)) + k.log(p.mass) ^ 2 + p.mass ^ k.random() end)
dps.EndForceSet()
dps.NewObjectSet(os)
  dps.Massf(1, 0.2) dps.Lifetimef(0.15, 0.05) dps.Spinf(0, 9)
  dps.NewSphere(0, 0, 0, 0, 2, dps.SOURCE, 15000, 1, 1) dps.NewCone(0, -1, 0, 0, 0, 0, 0, 1, dps.COLLIDE, 0.1, 0.5, 0)
  dps.NewCube(1, 1, 1, 2, 2, 2, dps.AVOID, 1, 1, 1)
  for x = -9, 9 do dps.NewSphere(x / 4, 1, 0, 0, 0.1, dps.KILL) end
dps.EndObjectSet()
dps.On('update', function() dps.IterateParticles(ps, fs, os) end)
