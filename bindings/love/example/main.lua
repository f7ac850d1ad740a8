-- Shoot the meteors before they land. The right button holds a beam on the walker, which sets it alight. F5 saves the
-- game, and F9 loads it. Save a script in effects/ while it runs, and it changes.
local dps = require("dps")
local walker = require("walker")

local GROUND = 560
local GUN = { x = 400, y = 545 }
local BEHIND = 1
local comet = dps.load("effects/comet.lua")
local blast = dps.load("effects/blast.lua")
local beam = dps.load("effects/beam.lua"):spawn(GUN.x, GUN.y - 20)
local flames = dps.load("effects/burning.lua"):spawn(walker.place(0), GROUND)
local meteors = {}
local shots = {}
local score = 0
local time = 0
local heat = 0
local shake = 0
local next_meteor = 0
local notice = "F5 saves, and F9 loads"

dps.setBudget(20000)
dps.addGround(GROUND, { bounce = 0.4, friction = 0.3 })
flames:setMesh("body", walker.pose(0), walker.indices)

function dps.onEvent(name, _, strength)
  if name == "blast:bang" then
    shake = strength
  end
end

local function launch(list, x, y, to_x, to_y, speed, scale)
  local angle = math.atan2(to_y - y, to_x - x)
  local trail = comet:spawn(x, y, { scale = scale })
  list[{ x = x, y = y, dx = speed * math.cos(angle), dy = speed * math.sin(angle), trail = trail }] = true
  return trail
end

function love.mousepressed(x, y, button)
  if button ~= 2 then
    launch(shots, GUN.x, GUN.y, x, y, 700, 0.45):setTint(0.3, 0.8, 1.6)
  end
end

local function finish(list, body, explodes)
  list[body] = nil
  body.trail:stop()
  if explodes then
    blast:spawn(body.x, math.min(body.y, GROUND - 4))
  end
end

local function fly(dt)
  for _, list in ipairs({ meteors, shots }) do
    for body in pairs(list) do
      body.x = body.x + body.dx * dt
      body.y = body.y + body.dy * dt
      body.trail:move(body.x, body.y)
      if body.y > GROUND or body.y < -40 or math.abs(body.x - 400) > 500 then
        finish(list, body, body.y > GROUND)
      end
    end
  end
  for meteor in pairs(meteors) do
    for shot in pairs(shots) do
      if meteors[meteor] and (shot.x - meteor.x) ^ 2 + (shot.y - meteor.y) ^ 2 < 28 ^ 2 then
        finish(meteors, meteor, true)
        finish(shots, shot, false)
        score = score + 1
      end
    end
  end
end

local function burn(dt)
  local is_beaming = love.mouse.isDown(2)
  heat = is_beaming and math.min(heat + dt, 1) or math.max(heat - dt / 5, 0)
  beam:setInput("rate", is_beaming and 3000 or 0)
  beam:setInput("target", { walker.place(time) - GUN.x, -15 })
  flames:setInput("rate", 700 * heat)
  flames:move(walker.place(time), GROUND)
  flames:setVertices("body", walker.pose(time))
end

function love.update(dt)
  time = time + dt
  next_meteor = next_meteor - dt
  shake = shake * 0.01 ^ dt
  if next_meteor <= 0 then
    next_meteor = 1.1
    local trail = launch(meteors, love.math.random(800), -20, love.math.random(100, 700), GROUND, 170, 1)
    trail:setTint(1.6, 0.6, 0.15)
    trail:setGroup(BEHIND)
    trail:setPriority(-1)
  end
  fly(dt)
  burn(dt)
  dps.update(dt)
end

-- A saved game is the effects, the game's own numbers, and then each meteor and shot.
local GAME = "<s4dddddd"
local BODY = "<Bddddd"

local function save()
  local parts =
    { love.data.pack("string", GAME, dps.save(), score, time, heat, next_meteor, beam:getId(), flames:getId()) }
  for kind, list in ipairs({ meteors, shots }) do
    for body in pairs(list) do
      table.insert(parts, love.data.pack("string", BODY, kind, body.x, body.y, body.dx, body.dy, body.trail:getId()))
    end
  end
  assert(love.filesystem.write("saved", table.concat(parts)))
end

local function load()
  local saved = assert(love.filesystem.read("saved"))
  local game = { love.data.unpack(GAME, saved) }
  local lists = { {}, {} }
  for place = game[8], #saved, love.data.getPackedSize(BODY) do
    local kind, x, y, dx, dy, id = love.data.unpack(BODY, saved, place)
    lists[kind][{ x = x, y = y, dx = dx, dy = dy, trail = dps.getInstance(id) }] = true
  end
  dps.restore(game[1])
  score, time, heat, next_meteor = unpack(game, 2, 5)
  meteors, shots = unpack(lists)
  beam = dps.getInstance(game[6])
  flames = dps.getInstance(game[7])
end

function love.keypressed(key)
  local action = ({ f5 = save, f9 = load })[key]
  if action then
    local is_done, cause = pcall(action)
    notice = is_done and (key == "f5" and "Saved" or "Loaded") or cause
  end
end

function love.draw()
  love.graphics.clear(0.02, 0.03, 0.08)
  love.graphics.print(("Score %d    %d particles    %s"):format(score, dps.getParticleCount(), notice), 12, 10)
  love.graphics.translate(love.math.randomNormal(shake), love.math.randomNormal(shake))
  dps.draw({ groups = { BEHIND } })
  love.graphics.setColor(0.14, 0.16, 0.24)
  love.graphics.rectangle("fill", -50, GROUND, 900, 90)
  love.graphics.circle("fill", GUN.x, GROUND, 22)
  love.graphics.setColor(0.3, 0.3, 0.4)
  walker.draw(time, GROUND)
  love.graphics.setColor(1, 1, 1)
  dps.draw({ groups = { 0 } })
end
