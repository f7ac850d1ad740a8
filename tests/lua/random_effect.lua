-- A small effect that the parameter `variant` decides. Its top level draws no random number of the engine's.

if dps.Param("pooled", true) then dps.Pooled() end
local state = dps.Param("variant", 1) * 7919 + 13
local function pick(n)
  state = (state * 48271) % 2147483647
  return state // 16 % n + 1
end
local function amount(most) return most * pick(1000) / 1000 end

local FORCES = {
  function() dps.NewGravity(0, -amount(9), 0) end,
  function() dps.NewDamping(amount(2)) end,
  function() dps.NewWind(1, 0, amount(2), amount(3)) end,
  function() dps.NewRandomAccel(1, amount(2), 0.5) end,
  function() dps.NewRandomDisplace(0.1, 0.1, amount(0.3)) end,
  function() dps.NewTurbulence(amount(9), 0.7, amount(3)) end,
  function() dps.NewVortex(0.5, 0, 0,  0, 1, 0,  amount(2), 0.5) end,
  function() dps.NewTargetSize(amount(2), 1) end,
  function() dps.NewKillOld(0.3 + amount(1)) end,
  function() dps.NewKernel(function(p, dt) p.vx = p.vx + dps.kernel.sin(9 * p.age) * dt end) end,
}

local systems, source = { dps.GenParticleSystem(pick(2)) }, nil
for _, ps in ipairs(systems) do
  local fs, os = dps.GenForceSet(), dps.GenObjectSet()
  dps.NewForceSet(fs)
    for _ = 1, pick(4) do FORCES[pick(#FORCES)]() end
  dps.EndForceSet()
  dps.NewObjectSet(os)
    for _ = 1, pick(2) do
      dps.Lifetimef(0.2 + amount(0.8), amount(0.2)) dps.Sizef(0.2, amount(0.1)) dps.Spinf(40, amount(50)) dps.Massf(1, 0.2)
      dps.Palette(pick(2) == 1 and { "#ff0000", "#00ff00" } or nil)
      source = dps.NewCone(0, 1, 0,  0.2, 0.3, 0,  0, 0.5,  dps.SOURCE, amount(150), 2, 1)
      dps.Set(source, { spread = amount(30), inherit = pick(2) - 1 })
      if pick(2) == 1 then dps.Set(source, { bursts = { { amount(0.4), pick(60) } }, period = 0.5, per_distance = 3 }) end
    end
    if pick(3) == 1 then dps.NewPlane(0, 0, 0,  0, 1, 0,  dps.COLLIDE, 0.1, 0.5, 0) end
  dps.EndObjectSet()
  if pick(3) == 1 then dps.MaxParticles(ps, 30) end
  dps.Play(ps, fs, os)
end

dps.On("test:burst", function() dps.Burst(source, systems[1], math.random(9)) end)
if pick(3) == 1 then
  dps.On("update", function()
    local own = dps.Instance()
    own.ticks = (own.ticks or 0) + 1
    if own.ticks == 45 then dps.Emit("test:burst") end
  end)
end
