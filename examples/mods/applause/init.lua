-- A mod that builds on another, and on an event that the fireworks emit.

local crackle = require("crackle")

dps.On("fireworks:burst", function(x, y, z)
  dps.Start(function()
    dps.Wait(0.5)
    for step = 1, 36 do
      local angle = math.rad(10 * step)
      crackle.pop(6, x + 9 * math.cos(angle), y + 9 * math.sin(angle), z)
      dps.Wait(0)
    end
  end)
end)
