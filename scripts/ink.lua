-- Ink in a flat dish of water. The mouse stirs it, and a held button pours more. Blue ink is the gas's
-- smoke, and gold ink is its heat. Until the mouse comes, the spoon goes round by itself.

dps.Pooled()
local fineness = dps.Param("fineness", 1, { min = 0.25, max = 2 })

local water = dps.NewGas(-8, -4.5, 0, 8, 4.5, 0, math.floor(256 * fineness), {
  walls = "closed",
  buoyancy = 0.5,
  weight = 0.4,
  cooling = 0.16,
  fading = 0.12,
  swirl = 0.8,
  detail = 0,
  color = { 0.05, 0.42, 1 },
  opacity = 1.6,
  flame = { { 0, 0, 0 }, { 0.75, 0.12, 0.2 }, { 1.5, 0.7, 0.2 }, { 2.2, 1.7, 0.9 } },
  light = 0,
})
local flakes = dps.GenParticleSystem()
local current = dps.GenForceSet()
local tools, dust = dps.GenObjectSet(2)
dps.Name(water, "water")
dps.Name(flakes, "flakes")
dps.Name(current, "current")
dps.Name(tools, "tools")
dps.Name(dust, "dust")

dps.NewForceSet(current)
dps.NewFlow(water, 20)
dps.EndForceSet()

local function nozzle(name, x, y, vx, vy, amounts)
  dps.Velocity3f(vx, vy, 0)
  local source = dps.NewSphere(x, y, 0, 0, 0.3, dps.SOURCE, 0, 0, 0)
  dps.Name(source, name)
  return source, dps.Feed(water, source, amounts)
end

dps.NewObjectSet(tools)
nozzle("blue", -6.5, 1.6, 5, -0.8, { smoke = 9, push = 25 })
nozzle("gold", 6.5, -1.6, -5, 0.8, { heat = 7, push = 25 })
local spoon, stirring = nozzle("spoon", 0, 0, 0, 0, { push = 25 })
dps.Set(spoon, { inherit = 1 })
dps.EndObjectSet()

dps.NewObjectSet(dust)
dps.LoadDefaults()
dps.Blend(dps.ADDITIVE)
dps.Sizef(0.035, 0.012)
dps.Lifetimef(4)
dps.ColorOverLife({ "#a0c0ff00", "#a0c0ffb0", "#a0c0ff00" })
dps.Name(dps.NewCube(-8, -4.5, 0, 8, 4.5, 0, dps.SOURCE, 150, 0, 0), "sprinkle")
dps.EndObjectSet()

dps.On("mousemove", function(x, y)
  dps.Instance().is_held = true
  x, y = dps.Pick(x, y)
  dps.MoveTo(spoon, x, y, 0)
end)

dps.On("mouse", function(_, pressed)
  dps.Set(stirring, { heat = pressed and 25 or 0 })
end)

dps.On("update", function()
  local time = dps.GetTime()
  if not dps.Instance().is_held then
    dps.MoveTo(spoon, 4.5 * math.sin(0.9 * time), 3 * math.sin(1.7 * time), 0)
  end
end)

dps.Prewarm(2.5)
dps.Ortho(9)
dps.ClearColor(0.015, 0.02, 0.05)
dps.Ambient(1, 1, 1)

dps.Play(water)
dps.Play(flakes, current, dust)
