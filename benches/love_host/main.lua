-- ../mixed.lua, played by dps.lua. Each frame prints its draw calls.

local folder = love.filesystem.getSource()
local dps = dofile(folder .. "/../../bindings/love/dps.lua")

function love.load()
  io.stdout:setvbuf("line")
  assert(love.filesystem.write("mixed.lua", assert(io.open(folder .. "/../mixed.lua")):read("*a")))
  dps.load("mixed.lua", { scale = 1 }):spawn(640, 360)
end

function love.update(dt)
  dps.update(dt)
end

function love.draw()
  dps.draw()
  print(love.graphics.getStats().drawcalls)
end
