-- Lorenz's strange attractor. The kernel is his three equations, written as plain Lua, and runs
-- over every particle at native speed.
-- It is scenery: its particles last for ever.

local scene = require("lib.scene")

dps.Pooled()
local count = dps.Param("count", 60000, { min = 1000, max = 1000000 })
local rho = dps.Param("rho", 28.0, { min = 15, max = 60 })
local pace = dps.Param("pace", 0.3, { min = 0.02, max = 0.6 })

local k = dps.kernel

local dust = dps.GenParticleSystem()
local forces = dps.GenForceSet()
dps.Name(dust, "dust")
dps.Name(forces, "air")
dps.MaxParticles(dust, count)

-- Helper functions unroll into the kernel. Lorenz's z is our height.
local function flow(x, y, z, u)
  return 10 * (z - x), x * z - 8 / 3 * y, x * (u.rho - y) - z
end

dps.NewForceSet(forces)
local kernel = dps.NewKernel(function(p, dt, u)
  -- The slope is taken half a step ahead, which keeps particles on their curves.
  local half = u.pace * dt / 2
  local dx, dy, dz = flow(p.x, p.y, p.z, u)
  dx, dy, dz = flow(p.x + dx * half, p.y + dy * half, p.z + dz * half, u)
  p.vx, p.vy, p.vz = dx * u.pace, dy * u.pace, dz * u.pace
  local fast = k.smoothstep(20, 190, k.sqrt(dx ^ 2 + dy ^ 2 + dz ^ 2))
  p.r = k.mix(0.1, 2.2, fast)
  p.g = 0.55 - 1.3 * fast * (1 - fast) + 0.35 * fast
  p.b = k.mix(1.3, 0.25, fast)
end, { rho = rho, pace = pace })
dps.EndForceSet()

dps.Blend(dps.ADDITIVE)
dps.Sprite(dps.STREAK, 0.1) -- along its path, so that the dust reads as threads

dps.NewParticleSystem(dust)
dps.Color4f(1, 1, 1, math.min(1, 0.24 * (40000 / count) ^ 0.75))
dps.Sizef(0.13 * (40000 / count) ^ 0.25)
dps.Position3f(0, 12, 0)
dps.PositionDev(3, 3, 3)
dps.NewParticles(count)
dps.EndParticleSystem()

dps.Prewarm(12)
dps.ClearColor(0.01, 0.008, 0.025)
scene.film(0.6)

dps.On("param", function(name, value)
  if name == "count" then
    dps.Restart()
  else
    dps.Set(kernel, { [name] = value })
  end
end)

dps.On("draw", function()
  local angle = -0.8 + 0.45 * math.sin(0.25 * (dps.GetTime() - 6))
  dps.LookAt(62 * math.sin(angle), 30, 62 * math.cos(angle), 0, 25, 0)
end)

dps.Play(dust, forces)
