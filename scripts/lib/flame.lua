-- The flame of a classic tutorial, with its figures. `fire` and `torches` share it.

local flame = {}

local k = dps.kernel

--- Adds the flame's motion to the open force set.
---@param speed number at birth; it grows as life runs out
---@return integer force
function flame.motion(speed)
  return dps.NewKernel(function(p, _, u)
    local left = 1 - p.age / p.lifetime
    local sideways = 12 * k.normal()
    local up = 6 -- drawn anew in each step
    local scale = u.speed / k.sqrt(k.max(left, 0.1)) / k.sqrt(sideways ^ 2 + up ^ 2)
    p.vx, p.vy, p.vz = sideways * scale, up * scale, 0
  end, { speed = speed })
end

--- Sets the particle state for a flame's source.
---@param size number
---@param glow number how much light each particle gives
---@param green boolean
function flame.look(size, glow, green)
  dps.Blend(dps.ADDITIVE)
  dps.Texture(dps.FLAME)
  dps.Scale3f(1, 1.7, 1)
  dps.Rotationf(0, 14)
  dps.Color3f(glow * (green and 0.9 or 1.1), glow * (green and 1.1 or 0.9), glow * 0.25) -- an amber tint on the curve
  dps.Lifetimef(1.67, 0.67)
  dps.Sizef(size, size / 5)
  dps.SizeOverLife({ 1, 0 })
  dps.ColorOverLife(function(life)
    local t = 1 - life
    local r = t
    local g = -(1 / (t - 2)) ^ 7
    local b = (1 - t) ^ 2
    local a = 1.2 - (t + 0.5) ^ -15
    if green then
      r, g = g, r
    end
    return r ^ 0.5, g ^ 0.5, b, math.min(a, 1) -- they are amounts of light, and a colour is given as sRGB
  end)
end

return flame
