function love.conf(settings)
  settings.window.title = "Meteors: click to fire"
  settings.modules.audio = false
  settings.modules.sound = false
end
