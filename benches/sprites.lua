-- 100,000 additive sprites, 8 pixels wide in a window of 1280x720. love/main.lua draws the same.

local sprites = dps.GenParticleSystem()
dps.Ortho(720)
dps.Sprite(dps[dps.Param("kind", "POINT")])
dps.Blend(dps.ADDITIVE) dps.Color3f(0.3, 0.2, 0.1) dps.Sizef(8)
dps.Distribution(dps.UNIFORM) dps.PositionDev(640, 360, 0) dps.VelocityDev(2, 2, 0)
dps.NewParticleSystem(sprites) dps.NewParticles(dps.Param("count", 100000)) dps.EndParticleSystem()

dps.On("update", function() dps.IterateParticles(sprites) end)
dps.On("draw", function() dps.DrawParticleSystem(sprites) end)
