-- A new variant. `dps-run inspect fireworks` shows the table "shells", to which this adds an event.

local SPEED = 0.65

local hearts = dps.GenParticleSystem()
local air = dps.GenForceSet()

dps.NewForceSet(air)
dps.NewGravity(0, -1.5, 0)
dps.NewDamping(1.5)
dps.EndForceSet()

dps.Play(hearts, air)

dps.On("loaded", function()
  table.insert(dps.Find("shells"), "heart:shell")
end)

dps.On("heart:shell", function(x, y, z, count)
  dps.Blend(dps.ADDITIVE)
  dps.Color3f(3.6, 0.7, 1.3)
  dps.Sizef(0.65, 0.08)
  dps.Lifetimef(2.2, 0.15)
  dps.ColorOverLife({ "#ffffff", "#ffffff", "#ffffff00" })
  dps.Trail(0.2, 0.2)
  dps.Position3f(x, y, z)
  dps.VelocityDev(0.1, 0.1, 0.1)
  dps.NewParticleSystem(hearts)
  for spark = 1, count do
    -- Sparks keep the shape that their velocities have.
    local t = 2 * math.pi * spark / count
    local up = 13 * math.cos(t) - 5 * math.cos(2 * t) - 2 * math.cos(3 * t) - math.cos(4 * t)
    dps.Velocity3f(SPEED * 16 * math.sin(t) ^ 3, SPEED * up, 0)
    dps.NewParticle()
  end
  dps.EndParticleSystem()
end)
