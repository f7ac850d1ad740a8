-- Run by tests/hosts/love.rs, in a folder with dps.lua and the effects that it compares.
local dps = require("dps")
local graphics = love.graphics
local folder = love.filesystem.getSource()

local function write(name, bytes)
  local file = assert(io.open(folder .. "/" .. name, "wb"))
  file:write(bytes)
  file:close()
end

local function picture(width, height, transform)
  local canvas = graphics.newCanvas(width, height)
  graphics.push("all")
  graphics.setCanvas(canvas)
  graphics.clear(0.1, 0.15, 0.2, 1)
  transform()
  dps.draw()
  assert(graphics.getShader() == nil and graphics.getBlendMode() == "alpha")
  graphics.pop()
  return canvas:newImageData()
end

-- White that is half clear: over white it stays white, and over black it is half the light, as LÖVE's own is.
if graphics.isGammaCorrect() then
  write(
    "veil.lua",
    [[local ps = dps.GenParticleSystem() dps.Pixels(9, 9) dps.Sizef(99) dps.Lifetimef(9) dps.Color4f(1, 1, 1, 0.625)
    dps.Texture(dps.NewTexture(1, 1, function() return 1, 1, 1, 0.8 end))
    dps.NewParticleSystem(ps) dps.NewParticle() dps.EndParticleSystem() dps.Play(ps)]]
  )
  dps.load("veil.lua"):spawn(4, 4)
  dps.update(1 / 60)
  for behind, want in pairs({ [0] = 188, [1] = 255 }) do
    local got = 255 * picture(8, 8, function()
      graphics.clear(behind, behind, behind, 1)
    end):getPixel(4, 4)
    assert(math.abs(got - want) < 2, got)
  end
  return love.event.quit(0)
end

for _, name in ipairs({ "shapes", "materials" }) do
  local effect = dps.load(name .. ".lua", { scale = 10 })
  effect:useStage()
  local instance = effect:spawn(100, 50, { seed = 0 })
  for _ = 1, 60 do
    dps.update(1 / 60)
  end
  write(
    name .. ".png",
    picture(480, 270, function()
        graphics.translate(240, 135)
        graphics.scale(2.7)
        graphics.translate(-100, -50)
      end)
      :encode("png")
      :getString()
  )
  instance:remove()
  instance:move(0, 0)
  assert(not instance:isAlive() and dps.getParticleCount() == 0)
  effect:release()
end

local DOT =
  [[local ps = dps.GenParticleSystem() dps.Pixels(9, 9) dps.Texture(dps.SQUARE) dps.Sizef(dps.Param("size", 4)) dps.Lifetimef(99)
  dps.Color3f(require("color")()) dps.Position3f(0, 10, 0) dps.NewParticleSystem(ps) dps.NewParticle() dps.EndParticleSystem() dps.Play(ps)
  dps.On("game:ask", function(list, options) dps.Emit("dot:answer", { list[2], options.n }, "x") end)]]
write("dot.lua", DOT)
write("color.lua", "return function() return 1, 0, 0 end")
local heard = {}
local said = {}
function dps.onEvent(...)
  heard = { ... }
end
function dps.onMessage(kind, text)
  said[kind] = text
end
local dot = dps.load("dot.lua")
local instance = dot:spawn(20, 20, { angle = math.pi / 2, attached = true })
local function color()
  love.timer.sleep(0.3)
  dps.update(1 / 60)
  return table.concat({ picture(40, 40, graphics.origin):getPixel(30, 20) }, " ")
end
assert(dot:getParams().size == 4 and color() == "1 0 0 1", "up, turned clockwise, is right")
instance:send("game:ask", { 1, 2 }, { n = 3 })
dps.update(0)
assert(heard[1] == "dot:answer" and heard[2] == instance and heard[3][1] == 2 and heard[3][2] == 3 and heard[4] == "x")
write("color.lua", "return function() return 0, 1, 0 end")
assert(color() == "0 1 0 1", "a save is taken up")
write("dot.lua", "\nerror('oops')")
assert(color() == "0 1 0 1" and said.error:find("dot.lua:2: oops"), "a mistake loses nothing")
assert(
  select(2, pcall(dps.load, "none.lua")):find("none.lua")
    and select(2, pcall(dot.spawn, dot, 0 / 0, 0)):find("position")
)

instance:remove()
dofile(folder .. "/games.lua")
dofile(folder .. "/example.lua")
local count = dps.getParticleCount()
for frame = 1, 260 do
  if frame % 30 == 0 then
    love.mousepressed(frame * 2, 100)
  end
  love.update(1 / 60)
  graphics.origin()
  love.draw()
end
assert(dps.getParticleCount() > count + 50)
count = dps.getParticleCount()
love.keypressed("f5")
love.update(0.05)
assert(dps.getParticleCount() ~= count)
love.keypressed("f9")
assert(dps.getParticleCount() == count, "the saved game is back")
love.event.quit(0)
