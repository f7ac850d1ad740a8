dofile(love.filesystem.getSource() .. "/../love/conf.lua")
