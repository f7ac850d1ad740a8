-- A mod that prints a line for each frame, so that the drawing benchmark can time any effect.
dps.On("draw", function()
  print()
end)
