/* PROGRAM save FILE EFFECT... plays some bundled effects and saves the scene. PROGRAM load FILE EFFECT... loads it.
   Both then go on, and print a hash of the particles. */

#include "claims.h"

enum { MOST_EFFECTS = 64 };

static uint64_t hash = 0xcbf29ce484222325;

static void mix(const void *bytes, size_t length) {
  for (size_t index = 0; index < length; index++) hash = (hash ^ ((const uint8_t *)bytes)[index]) * 0x100000001b3;
}

int main(int argc, char **argv) {
  HOLDS(argc > 3 && argc <= 3 + MOST_EFFECTS);
  bool saves = !strcmp(argv[1], "save");
  FILE *file = fopen(argv[2], saves ? "wb" : "rb");
  DpsScene scene;
  DpsInstance instances[MOST_EFFECTS] = {0};
  size_t length, count = 0;
  HOLDS(file);
  OK(dps_scene_new(saves ? 7 : 0, 600, 0, &scene));
  for (int index = 0; index < argc - 3; index++) {
    DpsEffect effect;
    OK(dps_load(scene, DPS_FROM_BUNDLE, argv[3 + index], NULL, 0, &effect));
    if (saves) OK(dps_spawn(scene, effect, &(DpsStart){.position = {(float)index, 0, 0}}, &instances[index]));
  }
  if (saves) {
    const void *bytes;
    for (int frame = 0; frame < 70; frame++) OK(dps_advance(scene, 0.02));
    OK(dps_save_bytes(scene, &bytes, &length));
    HOLDS(fwrite(instances, sizeof instances, 1, file) && fwrite(&length, sizeof length, 1, file));
    HOLDS(fwrite(bytes, length, 1, file));
  } else {
    HOLDS(fread(instances, sizeof instances, 1, file) && fread(&length, sizeof length, 1, file));
    void *bytes = malloc(length);
    HOLDS(bytes && fread(bytes, length, 1, file));
    OK(dps_load_bytes(scene, bytes, length));
    free(bytes);
  }
  HOLDS(fclose(file) == 0);

  for (int frame = 0; frame < 70; frame++) OK(dps_advance(scene, 0.02));
  for (int index = 0; index < argc - 3; index++) {
    DpsParticles particles;
    if (dps_get_particles(scene, instances[index], NULL, &particles) != DPS_OK) continue;
    mix(particles.positions, particles.count * sizeof(DpsVector));
    mix(particles.velocities, particles.count * sizeof(DpsVector));
    count += particles.count;
  }
  HOLDS(count > 1000);
  printf("%lu particles, %08lx%08lx", (unsigned long)count, (unsigned long)(hash >> 32), (unsigned long)(hash & 0xffffffff));
  return dps_scene_free(scene);
}
