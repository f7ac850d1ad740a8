-- A new force, written as a kernel.

local k = dps.kernel
local strength = dps.Param("gusts", 5.0, { min = 0, max = 30 })

-- Mods load before the script, so its sets exist only once "loaded" comes.
dps.On("loaded", function()
  local air = dps.Find("air")
  if not air then
    return
  end
  dps.NewForceSet(air)
  dps.NewKernel(function(p, dt)
    local gust = k.smoothstep(-0.2, 0.6, k.noise(0.08 * p.x - 0.6 * p.time, 0.1 * p.y, 0.1 * p.z))
    p.vx = p.vx + strength * gust / p.mass * dt
  end)
  dps.EndForceSet()
end)
