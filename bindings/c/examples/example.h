/* What the two examples share: PROGRAM SCRIPT plays it, and PROGRAM SCRIPT PICTURE.bmp saves its first second's end. */

#include <SDL.h>
#include <dps.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 480, HEIGHT = 270 };

static void check(DpsStatus status) {
  if (status == DPS_OK) return;
  fprintf(stderr, "%s\n", dps_last_error());
  exit(1);
}

static void *need(void *made) {
  if (made) return made;
  fprintf(stderr, "%s\n", SDL_GetError());
  exit(1);
}

/* Starts one instance of a script, or of an effect that comes with dps. */
static DpsEffect start(DpsScene scene, int argc, char **argv) {
  const char *name = argc > 1 ? argv[1] : "fireworks";
  DpsEffect effect;
  check(dps_load(scene, SDL_strchr(name, '.') ? DPS_FROM_DISK : DPS_FROM_BUNDLE, name, NULL, 0, &effect));
  check(dps_use_stage(scene, effect));
  check(dps_spawn(scene, effect, &(DpsStart){.flags = DPS_START_SEEDED}, NULL));
  for (int tick = 0; argc > 2 && tick < 60; tick++) check(dps_tick(scene));
  return effect;
}

/* Lets time pass and takes up saves. Returns false once the window is closed. */
static bool update(DpsScene scene, DpsEffect effect) {
  static Uint64 before;
  Uint64 now = SDL_GetTicks64();
  bool is_stale;
  DpsEvent event;
  check(dps_advance(scene, (double)(now - before) / 1000));
  before = now;
  check(dps_is_stale(scene, effect, &is_stale));
  if (is_stale && dps_reload(scene, effect) != DPS_OK) fprintf(stderr, "%s\n", dps_last_error());
  while (dps_next_event(scene, &event) == DPS_OK && event.kind != DPS_EVENT_NONE)
    if (event.kind == DPS_EVENT_ERROR) fprintf(stderr, "%s\n", event.values[0].text);
  for (SDL_Event input; SDL_PollEvent(&input);)
    if (input.type == SDL_QUIT) return false;
  return true;
}
