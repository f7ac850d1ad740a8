-- The scene of ../sprites.lua, with LÖVE's own particle system.

local system = nil
local frames = 0

function love.load()
  io.stdout:setvbuf("line")
  local glow = love.image.newImageData(8, 8)
  glow:mapPixel(function(x, y)
    return 1, 1, 1, math.max(0, 1 - ((x - 3.5) ^ 2 + (y - 3.5) ^ 2) / 16) ^ 2
  end)
  system = love.graphics.newParticleSystem(love.graphics.newImage(glow), 100000)
  system:setParticleLifetime(1e6)
  system:setEmissionArea("uniform", 640, 360)
  system:setSpeed(0, 2)
  system:setSpread(2 * math.pi)
  system:setColors(0.3, 0.2, 0.1, 1)
  system:emit(100000)
end

function love.update(dt)
  system:update(dt)
end

function love.draw()
  love.graphics.setBlendMode("add")
  love.graphics.draw(system, 640, 360)
  frames = frames + 1
  print(frames)
end
