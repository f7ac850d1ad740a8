-- `format1.bin` holds instances of this very text, so it must never change.

dps.Pooled()
dps.Input("lift", 2)
local sparks = dps.GenParticleSystem()
local air = dps.GenForceSet()
local things = dps.GenObjectSet()
local shared = { deaths = 0 }

dps.NewForceSet(air)
local gravity = dps.NewGravity(0, -5, 0)
dps.NewTurbulence(2, 0.5)
dps.EndForceSet()

dps.NewObjectSet(things)
dps.Lifetimef(0.3, 0.1)
dps.Trail(0.1)
dps.ColorOverLife({ "#ffffff", "#ff000000" })
dps.BirthKernel(function(p)
  p.vy = p.vy + p.input.lift
end)
dps.DieFunc(function()
  shared.deaths = shared.deaths + 1
end)
local source = dps.NewSphere(0, 0, 0, 0, 0.1, dps.SOURCE, 20, 2, 0.5)
dps.NewPlane(0, -0.2, 0, 0, 1, 0, dps.COLLIDE, 0.1, 0.5, 0)
dps.EndObjectSet()
dps.Name(source, "source")

dps.On("start", function()
  local own = dps.Instance()
  own.bursts = { count = 0, name = "mine" }
  local size = math.random(3)
  dps.Every(0.2, function()
    own.bursts.count = own.bursts.count + 1
    dps.Set(gravity, { acceleration = { own.bursts.count, -5, 0 } })
    dps.Burst(source, sparks, size + shared.deaths % 3)
  end)
end)

dps.Play(sparks, air, things)
