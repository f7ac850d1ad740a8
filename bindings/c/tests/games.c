/* What a game steers, answers, reads, saves and draws apart. */

#include "claims.h"

#define NEAR(got, want) HOLDS(fabsf((got) - (want)) < 0.01f)

static const char SCRIPT[] =
  "dps.Pooled() local ps, os = dps.GenParticleSystem(), dps.GenObjectSet() dps.Name(ps, 'shots')\n"
  "dps.Input('aim', { 0, 0, 0 }) dps.Sizef(2) dps.Lifetimef(99) dps.NewLight(0, 1, 0, 1, 1, 1, 5)\n"
  "dps.BirthKernel(function(p) p.velocity = p.input.aim end)\n"
  "dps.NewObjectSet(os) local muzzle = dps.NewSphere(0, 0, 0, 0, 0, dps.SOURCE, 0, 0, 0) dps.EndObjectSet()\n"
  "dps.Name(muzzle, 'muzzle') dps.On('game:fire', function() dps.Burst(muzzle, ps, 1) end) dps.Play(ps, nil, os)";

static DpsScene scene;

/* A floor at a height of 0, with the resilience that `user` points to. */
static void floor_of_game(void *user, const DpsSegment *segments, size_t count, DpsHit *hits) {
  FAILS(dps_tick(scene), DPS_BUSY, "another call");
  for (size_t index = 0; index < count; index++) {
    float from = segments[index].from.y, to = segments[index].to.y;
    if (from >= 0 && to < 0) hits[index] = (DpsHit){true, from / (from - to), {0, 1, 0}, {.resilience = *(float *)user}, 77};
  }
}

static void run(int ticks) {
  while (ticks--) OK(dps_tick(scene));
}

static DpsParticles particles_of(DpsInstance instance) {
  DpsParticles particles;
  OK(dps_get_particles(scene, instance, "shots", &particles));
  return particles;
}

static DpsInstance shoot_down(DpsEffect effect) {
  DpsInstance instance;
  DpsStart start = {.position = {0, 0.95f, 0}, .flags = DPS_START_KEEP};
  OK(dps_spawn_with_inputs(scene, effect, &start, &(DpsInput){"aim", {0, -6, 0}, 3}, 1, &instance));
  OK(dps_send(scene, instance, "game:fire", NULL, 0));
  return instance;
}

static void collide(DpsEffect effect) {
  const DpsImpact *impacts;
  size_t count;
  float resilience = 0.5f;
  DpsInstance instance = shoot_down(effect);
  OK(dps_set_physics(scene, floor_of_game, &resilience));
  run(20);
  OK(dps_take_impacts(scene, &impacts, &count));
  HOLDS(count == 1 && impacts->collider == 77 && impacts->instance == instance);
  NEAR(impacts->speed, 6);
  NEAR(particles_of(instance).velocities->y, 3);
  OK(dps_remove(scene, instance));

  resilience = NAN;
  instance = shoot_down(effect);
  run(9);
  FAILS(dps_tick(scene), DPS_INVALID_ARGUMENT, "resilience");
  OK(dps_set_physics(scene, NULL, NULL));
  OK(dps_remove(scene, instance));

  DpsObject floor;
  OK(dps_add_plane(scene, (DpsVector){0}, (DpsVector){0, 1, 0}, (DpsSurface){0}, &floor));
  OK(dps_set_collider_id(scene, floor, 5));
  OK(dps_set_object_mask(scene, floor, 2));
  DpsInstance ghost = shoot_down(effect);
  instance = shoot_down(effect);
  OK(dps_set_mask(scene, ghost, 1));
  run(20);
  OK(dps_take_impacts(scene, &impacts, &count));
  HOLDS(count == 1 && impacts->collider == 5 && impacts->instance == instance);
  OK(dps_remove(scene, ghost));
  OK(dps_remove(scene, instance));
  OK(dps_remove_object(scene, floor));
}

static void save(DpsInstance instance) {
  DpsSaved saved;
  const void *bytes;
  size_t length;
  DpsStart placement;
  OK(dps_save(scene, &saved));
  OK(dps_save_bytes(scene, &bytes, &length));
  OK(dps_shift_origin(scene, (DpsVector){100, 0, 0}));
  OK(dps_get_placement(scene, instance, &placement));
  NEAR(placement.position.x, -100);
  OK(dps_restore(scene, saved));
  NEAR(particles_of(instance).positions->x, 3);
  OK(dps_saved_free(scene, saved));
  FAILS(dps_restore(scene, saved), DPS_STALE_HANDLE, "saved");
  OK(dps_remove(scene, instance));
  FAILS(dps_load_bytes(scene, bytes, length - 1), DPS_FILE_ERROR, "checksum");
  FAILS(dps_set_tint(scene, instance, 1, 1, 1, 1), DPS_STALE_HANDLE, "instance");
  OK(dps_load_bytes(scene, bytes, length));
  NEAR(particles_of(instance).positions->x, 3);
}

static void draw(DpsEffect effect, DpsInstance instance) {
  DpsStage stage;
  DpsInstancedList all;
  const DpsLight *lights;
  size_t count;
  OK(dps_get_stage(scene, effect, 640, 360, &stage));
  OK(dps_set_tint(scene, instance, 1, 0.5f, 0, 1));
  OK(dps_get_lights(scene, &stage.view, &lights, &count));
  HOLDS(count == 1 && lights->radius == 5 && lights->color[1] == 0.5f);
  OK(dps_use_markers(scene, (DpsMarker[]){{{0, 0, 4}, 0}, {{0, 0, -4}, 0}}, 2));
  OK(dps_get_instanced_list(scene, &stage.view, &all));
  const DpsCommand *const *commands = all.list.commands;
  HOLDS(all.list.command_count == 3 && commands[0]->marker == 1 && commands[1]->marker == -1 && commands[2]->marker == 0);
  HOLDS(all.sprite_count == 1 && commands[1]->sprite_count == 1 && !all.slopes && all.sprites->color[1] == 0.5f);
  NEAR(all.sprites->right[0], 2);
  OK(dps_use_markers(scene, NULL, 0));
  FAILS(dps_set_group(scene, instance, 256), DPS_INVALID_ARGUMENT, "group");
  OK(dps_set_group(scene, instance, 3));
  OK(dps_use_groups(scene, ~(1u << 3)));
  OK(dps_get_instanced_list(scene, &stage.view, &all));
  HOLDS(all.sprite_count == 0);
}

int main(void) {
  DpsEffect effect;
  DpsInstance instance;
  OK(dps_scene_new(0, 600, 0, &scene));
  OK(dps_add_file(scene, "gun.lua", SCRIPT, strlen(SCRIPT)));
  OK(dps_load(scene, DPS_FROM_MEMORY, "gun.lua", NULL, 0, &effect));
  collide(effect);

  DpsVector corners[] = {{0, 0, 0}, {0.001f, 0, 0}, {0, 0.001f, 0}};
  OK(dps_spawn(scene, effect, &(DpsStart){.flags = DPS_START_KEEP}, &instance));
  FAILS(dps_set_input(scene, instance, &(DpsInput){"aim", {0}, 2}), DPS_INVALID_ARGUMENT, "count");
  FAILS(dps_set_input(scene, instance, &(DpsInput){"aim", {NAN}, 3}), DPS_INVALID_ARGUMENT, "aim");
  FAILS(dps_set_mesh(scene, instance, "muzzle", corners, 3, (uint32_t[]){0, 1, 3}, 3), DPS_INVALID_ARGUMENT, "indices");
  OK(dps_set_mesh(scene, instance, "muzzle", corners, 3, (uint32_t[]){0, 1, 2}, 3));
  for (int corner = 0; corner < 3; corner++) corners[corner].x += 3;
  FAILS(dps_set_vertices(scene, instance, "muzzle", corners, 2), DPS_INVALID_ARGUMENT, "vertices");
  OK(dps_set_vertices(scene, instance, "muzzle", corners, 3));
  OK(dps_set_priority(scene, instance, 2));
  OK(dps_set_viewer(scene, corners));
  run(1);
  OK(dps_send(scene, instance, "game:fire", NULL, 0));
  run(1);
  save(instance);
  draw(effect, instance);
  return dps_scene_free(scene);
}
