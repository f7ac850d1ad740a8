-- The player's torch. It is played in world space, so its flames stay behind as the player runs.

dps.Pooled()

local flames = dps.GenParticleSystem()
local air = dps.GenForceSet()
local tip = dps.GenObjectSet()

dps.NewForceSet(air)
dps.NewGravity(0, 13, 0)
dps.NewTurbulence(4, 0.6)
dps.NewDamping(2)
dps.EndForceSet()

dps.NewObjectSet(tip)
dps.Blend(dps.ADDITIVE)
dps.Texture(dps.FLAME)
dps.Sizef(0.6, 0.1)
dps.SizeOverLife({ 1, 0.2 })
dps.Lifetimef(0.7, 0.1)
dps.ColorOverLife({ "#ffd060", "#ff8020", "#a0200000" })
local source = dps.NewSphere(0, 0, 0, 0, 0.08, dps.SOURCE, 50, 0.2, 0.1)
dps.Set(source, { per_distance = 8 })
dps.EndObjectSet()

dps.NewLight(0, 0.4, 0, 1.4, 1, 0.5, 9)
dps.On("game:flare", function(count)
  dps.Burst(source, flames, count)
end)

dps.Play(flames, air, tip)
