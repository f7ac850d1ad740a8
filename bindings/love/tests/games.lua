-- What a game steers, answers, saves and draws apart.
local dps = require("dps")
local graphics = love.graphics

local function effect_of(name, source)
  assert(love.filesystem.write(name, "dps.Pooled() dps.Pixels(9, 9) " .. source))
  return dps.load(name)
end

local function run(ticks)
  for _ = 1, ticks do
    dps.update(1 / 60)
  end
end

local function near(got, want)
  assert(math.abs(got - want) < 0.02, ("%g is not %g"):format(got, want))
end

local function fails(text, ...)
  local is_done, message = pcall(...)
  assert(not is_done and message:find(text, 1, true), message)
end

--- Returns the colour at (20, 20), and the number of draw calls.
local function drawn(options)
  local canvas = graphics.newCanvas(40, 40)
  graphics.setCanvas(canvas)
  graphics.clear(0, 0, 0, 1)
  local before = graphics.getStats().drawcalls
  dps.draw(options)
  local calls = graphics.getStats().drawcalls - before
  graphics.setCanvas()
  return ("%.1f %.1f %.1f"):format(canvas:newImageData():getPixel(20, 20)), calls
end

local gun = effect_of(
  "gun.lua",
  [[local ps, os = dps.GenParticleSystem(), dps.GenObjectSet()
  dps.Input("aim", { 0, 0, 0 }) dps.Texture(dps.SQUARE) dps.Sizef(8) dps.Lifetimef(99)
  dps.BirthKernel(function(p) p.velocity = p.input.aim end)
  dps.NewObjectSet(os) local muzzle = dps.NewSphere(0, 0, 0, 0, 0, dps.SOURCE, 0, 0, 0) dps.EndObjectSet()
  dps.Name(muzzle, "muzzle") dps.On("game:fire", function(count) dps.Burst(muzzle, ps, count) end) dps.Play(ps, nil, os)]]
)

local function shot(x, y, options)
  local instance = gun:spawn(x, y, options)
  instance:send("game:fire", 1)
  return instance
end

-- A place is in pixels at any scale, and the game's own wall sends the particle back.
local instance = shot(0, 0, { scale = 2, inputs = { aim = { 0, 60 } } })
local impacts = {}
function dps.onImpact(...)
  table.insert(impacts, { ... })
end
dps.setPhysics(function(_, y1, _, y2)
  if y1 < 30.5 and y2 >= 30.5 then
    return (30.5 - y1) / (y2 - y1), 0, -1, { bounce = 0.5, id = 7 }
  end
end)
run(40)
assert(#impacts == 1 and impacts[1][1] == 7 and impacts[1][2] == instance)
near(impacts[1][4], 30.5)
near(impacts[1][6], -1)
near(instance:getParticles()[1].vy, -30)
dps.setPhysics(function()
  error("my own mistake")
end)
fails("my own mistake", run, 2)
dps.setPhysics(function()
  return 5, 0, 1
end)
fails("fraction", run, 2)
dps.setPhysics(nil)

local before = instance:getParticles()[1]
dps.shiftOrigin(100, 10)
near(instance:getParticles()[1].y, before.y - 10)
local saved = dps.save()
local id = instance:getId()
instance:remove()
fails("damaged", dps.restore, saved:sub(2))
fails("checksum", dps.restore, saved:sub(1, -2))
dps.restore(saved)
near(dps.getInstance(id):getParticles()[1].x, -100)
instance:remove()

-- Births lie on the game's triangle, and stop at the budget.
instance = gun:spawn(0, 0, { inputs = { aim = { 0, 0 } } })
instance:setMesh("muzzle", { 0, 0, 1, 0, 0, 1 }, { 1, 2, 3 })
instance:setVertices("muzzle", { 50, 70, 51, 70, 50, 71 })
fails("vertices", instance.setVertices, instance, "muzzle", { 0, 0 })
dps.setBudget(25)
instance:send("game:fire", 500)
assert(dps.getParticleCount() > 0 and dps.getParticleCount() <= 25)
for _, particle in ipairs(instance:getParticles()) do
  assert(particle.x >= 50 and particle.x <= 51 and particle.y >= 70 and particle.y <= 71)
end
dps.setBudget(nil)
instance:remove()

instance = shot(20, 20)
instance:setTint(1, 0, 0)
instance:setGroup(31)
run(1)
assert(drawn() == "1.0 0.0 0.0" and drawn({ groups = { 31 } }) == "1.0 0.0 0.0")
assert(drawn({ groups = { 0 } }) == "0.0 0.0 0.0")
local function pane()
  graphics.rectangle("fill", 0, 0, 40, 40)
end
assert(drawn({ markers = { { z = -1, draw = pane } } }) == "1.0 0.0 0.0")
assert(drawn({ markers = { { z = 1, draw = pane } } }) == "1.0 1.0 1.0")
instance:remove()

instance = effect_of(
  "mixed.lua",
  [[local ps = dps.GenParticleSystem() dps.DrawOrder(dps.BY_DEPTH) dps.Lifetimef(9) dps.Sizef(4) dps.NewParticleSystem(ps)
  for n = 1, 300 do
    dps.Texture(({ dps.SQUARE, dps.STAR, dps.GLOW })[n % 3 + 1]) dps.Blend(n % 2 == 0 and dps.ALPHA or dps.ADDITIVE)
    dps.Position3f(0, 0, n) dps.NewParticle()
  end
  dps.EndParticleSystem() dps.Play(ps)]]
)
instance:useStage()
instance = instance:spawn(20, 20)
run(1)
assert(select(2, drawn()) == 1, "mixed textures and blends share a call")
instance:remove()
gun:useStage()
