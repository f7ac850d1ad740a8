function love.conf(settings)
  settings.window.title = "Meteors: click to fire"
  settings.modules.audio, settings.modules.sound = false, false
end
