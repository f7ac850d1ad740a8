function love.conf(settings)
  settings.modules.audio = false
  settings.modules.sound = false
  settings.modules.joystick = false
  settings.gammacorrect = os.getenv("GAMMA_CORRECT") ~= nil
end

-- Its own handler would wait in the window for ever.
function love.errorhandler(message)
  io.stderr:write(debug.traceback(tostring(message)), "\n")
  os.exit(1)
end
