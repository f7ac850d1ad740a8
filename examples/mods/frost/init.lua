-- A new look for any effect. A source has a copy of the particle state, so this loads that copy,
-- changes only how it is drawn, and gives it back.

local k = dps.kernel
local tint = dps.Param("frost", { "#1040c0", "#40b0ff", "#ffffff" }, { kind = "gradient" })

-- The shader comes after every colour and curve of the effect's own. It keeps their brightness.
local ice = dps.NewShader(function(s)
  local light = k.max(s.r * s.texel[1], k.max(s.g * s.texel[2], s.b * s.texel[3]))
  local alpha = s.a * s.texel[4]
  local r, g, b = k.curve(tint, k.min(light * alpha, 1))
  return light * r, light * g, light * b, alpha
end)

dps.On("loaded", function()
  for _, set in ipairs(dps.Sets("objects")) do
    for object in dps.Each(set) do
      if dps.Get(object).action == dps.SOURCE then
        dps.LoadSource(object)
        dps.Shader(ice)
        dps.Recapture(object)
      end
    end
  end
  -- Particles that no source has made are tinted as they move.
  for _, set in ipairs(dps.Sets("forces")) do
    dps.NewForceSet(set)
    dps.NewKernel(function(p)
      local light = k.max(p.r, k.max(p.g, p.b))
      p.r, p.g, p.b = 0.35 * light, 0.7 * light, light
    end)
    dps.EndForceSet()
  end
end)
