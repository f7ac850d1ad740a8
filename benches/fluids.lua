-- The scenes of fluids.rs. `scale` multiplies the cells or the particles along each axis.

local kind, scale = dps.Param("kind", "fire"), dps.Param("scale", 1.0)
local fs, os, templates = dps.GenForceSet(), dps.GenObjectSet(2)

if kind == "dam" then -- as in peers/dam.py
  local spacing, ps = 0.025 / scale, dps.GenParticleSystem()
  dps.NewForceSet(fs)
  dps.NewGravity(0, -9.8, 0)
  dps.NewLiquid(spacing)
  dps.EndForceSet()
  dps.NewObjectSet(os)
  dps.Set(dps.NewCube(0, 0, 0, 2.5, 3, 0.5, dps.COLLIDE, 0, 0, 0), { inverted = true })
  dps.EndObjectSet()
  dps.NewObjectSet(templates)
  dps.BurstGrid(dps.NewCube(0, 0, 0, 0.625, 1, 0.5, dps.SOURCE, 0, 0, 0), ps, spacing)
  dps.EndObjectSet()
  dps.Play(ps, fs, os)
elseif kind == "plain" then
  local ps = dps.GenParticleSystem()
  dps.NewForceSet(fs)
  dps.NewGravity(0, -9.8, 0)
  dps.EndForceSet()
  dps.NewParticleSystem(ps)
  dps.VelocityDev(1, 1, 1)
  dps.NewParticles(1000000)
  dps.EndParticleSystem()
  dps.Play(ps, fs)
else -- as in peers/fire.py
  local gas = kind == "flat" and dps.NewGas(-4, 0, 0, 4, 8, 0, 256)
    or dps.NewGas(-2, 0, -2, 2, 8, 2, math.floor(128 * scale))
  dps.NewObjectSet(os)
  dps.Feed(gas, dps.NewSphere(0, 0.6, 0, 0, 0.5, dps.SOURCE, 0, 0, 0), { fuel = 6 })
  dps.EndObjectSet()
  dps.Play(gas, fs, os)
end
