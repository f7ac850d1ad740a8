-- Shoot the meteors before they land. Save a script in effects/ while it runs, and it changes.
local dps = require("dps")

local GROUND = 560
local GUN = { x = 400, y = 545 }
local comet = dps.load("effects/comet.lua")
local blast = dps.load("effects/blast.lua")
local meteors = {}
local shots = {}
local score = 0
local shake = 0
local next_meteor = 0

dps.addGround(GROUND, { bounce = 0.4, friction = 0.3 })
function dps.onEvent(name, _, strength)
  if name == "blast:bang" then
    shake = strength
  end
end

local function launch(list, x, y, to_x, to_y, speed, scale)
  local angle = math.atan2(to_y - y, to_x - x)
  local body = {
    x = x,
    y = y,
    dx = speed * math.cos(angle),
    dy = speed * math.sin(angle),
    trail = comet:spawn(x, y, { scale = scale }),
  }
  list[body] = true
  return body
end

function love.mousepressed(x, y)
  launch(shots, GUN.x, GUN.y, x, y, 700, 0.45).trail:setParam("color", { 0.3, 0.8, 1.6 })
end

local function finish(list, body, explodes)
  list[body] = nil
  body.trail:stop()
  if explodes then
    blast:spawn(body.x, math.min(body.y, GROUND - 4))
  end
end

function love.update(dt)
  next_meteor = next_meteor - dt
  shake = shake * 0.01 ^ dt
  if next_meteor <= 0 then
    next_meteor = 1.1
    launch(meteors, love.math.random(800), -20, love.math.random(100, 700), GROUND, 170, 1)
  end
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
  dps.update(dt)
end

function love.draw()
  love.graphics.clear(0.02, 0.03, 0.08)
  love.graphics.print(("Score %d    %d particles"):format(score, dps.getParticleCount()), 12, 10)
  love.graphics.translate(love.math.randomNormal(shake), love.math.randomNormal(shake))
  love.graphics.setColor(0.14, 0.16, 0.24)
  love.graphics.rectangle("fill", -50, GROUND, 900, 90)
  love.graphics.circle("fill", GUN.x, GROUND, 22)
  love.graphics.setColor(1, 1, 1)
  dps.draw()
end
