-- What the effects here share. Each engine's test gives its own scene the same camera, background and light.
local stage = {}

dps.LookAt(0, 2, 10, 0, 0, 0)
dps.ClearColor("#1a2633")
dps.Linear(dps.Param("linear", false))
dps.Sun(-0.5, -1, -0.7, 0.8, 0.8, 0.8)
dps.Ambient(0.3, 0.3, 0.3)

--- Plays a row of fountains, one for each look.
---@param looks fun()[]
---@param rate number
function stage.fountains(looks, rate)
  local system = dps.GenParticleSystem()
  local forces = dps.GenForceSet()
  local sources = dps.GenObjectSet()
  dps.NewForceSet(forces)
  dps.NewGravity(0, -3, 0)
  dps.EndForceSet()
  dps.NewObjectSet(sources)
  for index, look in ipairs(looks) do
    dps.LoadDefaults()
    dps.Color4f(1, index / 8, 0.3, 0.8)
    dps.Sizef(1.1)
    dps.Lifetimef(2)
    look()
    dps.NewSphere(12 * (index - 0.5) / #looks - 6, 0, 0, 0, 0.2, dps.SOURCE, rate, 2.5, 0.5)
  end
  dps.EndObjectSet()
  dps.LoadDefaults()
  dps.Play(system, forces, sources)
end

return stage
