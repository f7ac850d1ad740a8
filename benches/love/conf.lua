function love.conf(settings)
  settings.window.width = 1280
  settings.window.height = 720
  settings.window.vsync = 0
  settings.modules.audio = false
  settings.modules.sound = false
  settings.modules.joystick = false
end

-- Its own handler would wait in the window for ever.
function love.errorhandler(message)
  io.stderr:write(tostring(message), "\n")
end
